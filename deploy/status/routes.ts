import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { unreachedModels } from "../../src/openclaw/routes.ts";
import type { Check } from "./section.ts";
import { warning } from "./section.ts";

export const checkRoutes: Check = ({ state, install }) => {
  const facts = unreachedModels(readGatewayConfig(state, process.env), install?.version);
  const remarks = facts.map(({ model, transport, setting }) => {
    const next = setting
      ? `In openclaw.json, set ${setting}`
      : "No setting changes that: reach the model through an HTTP API.";
    return warning(`${model} ${transport}, where the guard can't see its streams or tool results`, next);
  });
  return { name: "unreachedModels", title: "Models", facts, remarks };
};
