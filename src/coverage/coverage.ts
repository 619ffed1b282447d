// Whether each layer holds, and on which routes. `status`, `/guard` and the page all go by this.
import type { Json } from "../json/json.ts";
import { type Route, routesIn } from "../openclaw/routes.ts";
import type { Settings } from "../settings/schema.ts";
import type { GatewayRecord } from "../store/gateway-starts.ts";
import { coverageOf, ROUTES } from "../transport/coverage.ts";
import { gentlest, type Mode } from "../util/mode.ts";
import { wildcard } from "../util/wildcard.ts";

/** What a person calls each layer, by its name in the settings. */
export const LAYER_TITLES = {
  breaker: "loops",
  stuck: "stuck runs",
  caps: "output",
  spend: "spend",
  watchdog: "watchdog",
};
export type LayerName = keyof typeof LAYER_TITLES;
export const LAYER_NAMES = Object.keys(LAYER_TITLES) as LayerName[];

/** `unreached`: the guard can't see the route, or the patch that it needs has failed. */
export type LayerState = Mode | "unreached";

export const STATE_WORDS: Record<LayerState, string> = {
  on: "guarded",
  observe: "only observed",
  off: "switched off",
  unreached: "not guarded",
};

export interface RouteCoverage extends Route {
  layers: Record<LayerName, LayerState>;
  /** A running gateway has had a reply pass the route's patch. */
  isSeen: boolean;
}

export interface CoverageFacts {
  /** The gateway's openclaw.json, and its install if that is known. */
  config: Json;
  app?: string;
  settings: Settings;
  /** As `liveGatewayRecords` gives them. With none, the result is what a guarded gateway would have. */
  gateways: Pick<GatewayRecord, "mode" | "patches">[];
}

function coverageOfRoute(route: Route, { settings, gateways }: CoverageFacts): RouteCoverage {
  const { patches } = ROUTES[route.route];
  const reports = gateways.flatMap((gateway) => patches.flatMap((name) => gateway.patches[name] ?? []));
  const isInPlace = gateways.length === 0 || reports.some(({ state }) => state !== "failed");
  const names = [route.model, route.model.slice(route.model.indexOf("/") + 1)];

  function stateOf(layer: LayerName): LayerState {
    // Commands that the gateway runs itself are watched even if the patch for this route's replies has failed.
    const isWatched = layer === "watchdog" && patches.length > 0 && !patches.includes("harness");
    if (!coverageOf(route.route)[layer] || !(isInPlace || isWatched)) return "unreached";
    const own = settings[layer];
    const exception = "models" in own ? own.models.find(({ match }) => names.some(wildcard(match))) : undefined;
    return gentlest(settings.mode, own.mode, exception?.mode ?? "on", ...gateways.map(({ mode }) => mode));
  }
  const states = Object.fromEntries(LAYER_NAMES.map((layer) => [layer, stateOf(layer)])) as RouteCoverage["layers"];
  return { ...route, layers: states, isSeen: reports.some(({ seen }) => seen > 0) };
}

/** One entry for each model in the gateway's config. */
export const layersByRoute = (facts: CoverageFacts): RouteCoverage[] =>
  routesIn(facts.config, facts.app).map((route) => coverageOfRoute(route, facts));
