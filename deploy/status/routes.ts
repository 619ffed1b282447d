import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { type Route, routesIn } from "../../src/openclaw/routes.ts";
import { coverageOf, ROUTES } from "../../src/transport/coverage.ts";
import { gentlest, type Mode } from "../../src/util/mode.ts";
import { wildcard } from "../../src/util/wildcard.ts";
import type { Check, Deployment, Remark } from "./section.ts";
import { info, ok, warning } from "./section.ts";

const LAYERS = { breaker: "loops", stuck: "stuck runs", caps: "output", watchdog: "watchdog" };
type LayerName = keyof typeof LAYERS;
const ALL = Object.keys(LAYERS) as LayerName[];

interface RouteFacts extends Route {
  layers: Record<LayerName, Mode | "unreached">;
  /** A running gateway has had a reply pass the route's patch. */
  isSeen: boolean;
}

const routesOf = ({ state, install }: Deployment): Route[] =>
  routesIn(readGatewayConfig(state, process.env), install?.app);

function factsOf(route: Route, { settings, gateways }: Deployment): RouteFacts {
  const { patches } = ROUTES[route.route];
  const reports = gateways.flatMap((gateway) => patches.flatMap((name) => gateway.patches[name] ?? []));
  const isInPlace = gateways.length === 0 || reports.some(({ state }) => state !== "failed");
  const names = [route.model, route.model.slice(route.model.indexOf("/") + 1)];

  function modeOf(layer: LayerName): Mode | "unreached" {
    // Commands that the gateway runs itself are watched even if the patch for this route's replies has failed.
    const isWatched = layer === "watchdog" && patches.length > 0 && !patches.includes("harness");
    if (!coverageOf(route.route)[layer] || !(isInPlace || isWatched)) return "unreached";
    const own = settings[layer];
    const exception = "models" in own ? own.models.find(({ match }) => names.some(wildcard(match))) : undefined;
    return gentlest(settings.mode, own.mode, exception?.mode ?? "on", ...gateways.map(({ mode }) => mode));
  }
  const modes = Object.fromEntries(ALL.map((layer) => [layer, modeOf(layer)])) as RouteFacts["layers"];
  return { ...route, layers: modes, isSeen: reports.some(({ seen }) => seen > 0) };
}

const MODE_LABELS = { on: "guarded", observe: "only observed", off: "switched off", unreached: "not guarded" };

function remarkOn({ model, transport, layers, isSeen, setting }: RouteFacts, isRunning: boolean): Remark {
  const groups = Object.entries(MODE_LABELS).flatMap(([mode, said]) => {
    const named = ALL.filter((layer) => layers[layer] === mode).map((layer) => LAYERS[layer]);
    return named.length > 0 ? `${said}: ${named.join(", ")}` : [];
  });
  const text = `${model} ${transport}; ${groups.join("; ")}`;
  if (Object.values(layers).includes("unreached")) return warning(text, setting && `In openclaw.json, set ${setting}`);
  return isSeen
    ? ok(text)
    : info(`${text}${isRunning ? "; no reply has come this way yet" : ", once a gateway runs with the guard"}`);
}

export const checkRoutes: Check = (deployment) => {
  const facts = routesOf(deployment).map((route) => factsOf(route, deployment));
  return {
    name: "routes",
    title: "Models",
    facts,
    remarks: facts.map((each) => remarkOn(each, deployment.gateways.length > 0)),
  };
};

/** For programs that read the JSON: the models whose replies the guard can't see. */
export const listUnreached: Check = (deployment) => {
  const unreached = routesOf(deployment).filter(({ route }) => !coverageOf(route).breaker);
  return { name: "unreachedModels", title: "", facts: unreached.map(({ route: _, ...rest }) => rest), remarks: [] };
};
