import {
  LAYER_NAMES,
  LAYER_TITLES,
  layersByRoute,
  type RouteCoverage,
  STATE_WORDS,
} from "../../src/coverage/coverage.ts";
import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { coverageOf } from "../../src/transport/coverage.ts";
import type { Check, Deployment, Remark } from "./section.ts";
import { info, ok, warning } from "./section.ts";

const routesOf = ({ state, install, settings, gateways }: Deployment): RouteCoverage[] =>
  layersByRoute({ config: readGatewayConfig(state, process.env), app: install?.app, settings, gateways });

function remarkOn({ model, transport, layers, isSeen, setting }: RouteCoverage, isRunning: boolean): Remark {
  const groups = Object.entries(STATE_WORDS).flatMap(([state, words]) => {
    const titles = LAYER_NAMES.filter((layer) => layers[layer] === state).map((layer) => LAYER_TITLES[layer]);
    return titles.length > 0 ? `${words}: ${titles.join(", ")}` : [];
  });
  const text = `${model} ${transport}; ${groups.join("; ")}`;
  if (Object.values(layers).includes("unreached")) return warning(text, setting && `In openclaw.json, set ${setting}`);
  return isSeen
    ? ok(text)
    : info(`${text}${isRunning ? "; no reply has come this way yet" : ", once a gateway runs with the guard"}`);
}

export const checkRoutes: Check = (deployment) => {
  const facts = routesOf(deployment);
  const remarks = facts.map((each) => remarkOn(each, deployment.gateways.length > 0));
  return { name: "routes", title: "Models", facts, remarks };
};

/** For programs that read the JSON: the models whose replies the guard can't see. */
export const listUnreached: Check = (deployment) => {
  const facts = routesOf(deployment)
    .filter(({ route }) => !coverageOf(route).breaker)
    .map(({ model, transport, setting }) => ({ model, transport, setting }));
  return { name: "unreachedModels", title: "", facts, remarks: [] };
};
