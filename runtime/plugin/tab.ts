// Adds the page to the Control UI as a tab (OpenClaw 2026.9.6, docs/plugins/sdk-overview/host-hooks.md).
import type { IncomingMessage, ServerResponse } from "node:http";
import { PLUGIN_ID } from "../../src/openclaw/paths.ts";
import { releaseHas } from "../../src/openclaw/releases.ts";
import { READ_SCOPE } from "../../src/openclaw/scopes.ts";
import type { PluginApi } from "./api.ts";

const PATH = `/${PLUGIN_ID}/page`;

export function registerTab(
  api: PluginApi,
  app: string,
  handler: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): void {
  // 2026.6.6 takes a descriptor too, but logs an error for a tab.
  if (!releaseHas(app, "pluginTabs")) return;
  api.registerHttpRoute?.({
    path: PATH,
    auth: "gateway",
    match: "exact",
    gatewayRuntimeScopeSurface: "trusted-operator",
    handler,
  });
  api.session?.controls?.registerControlUiDescriptor?.({
    surface: "tab",
    id: "page",
    slug: "guard",
    label: "Guard",
    description: "Whether all is well, where the money went, and what the guard has done.",
    icon: "shield",
    group: "control",
    path: PATH,
    requiredScopes: [READ_SCOPE],
  });
}
