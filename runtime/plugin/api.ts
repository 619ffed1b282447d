// The part of OpenClaw's plugin API that the guard uses. It takes no hook on outgoing messages: having one switches
// off Telegram's live previews for every reply.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Command } from "commander";
import type { Json } from "../../src/json/json.ts";
import type { CommandCall } from "../../src/openclaw/owner.ts";

/** The gateway's cron jobs (docs/plugins/sdk-runtime/gateway-and-nodes.md in 2026.9.6). */
export interface Scheduler {
  list(options: { includeDisabled: boolean }): Promise<Json[]>;
  update(id: string, patch: { enabled: boolean }): Promise<unknown>;
}

/** A service has this from 2026.9, and the hook `gateway_start` from 2026.6. */
export interface SchedulerContext {
  getCron?(): Scheduler | undefined;
}

export interface PluginApi {
  /** Why the plugin is being loaded. Only `full` serves. */
  registrationMode?: string;
  rootDir?: string;
  /** The gateway's config when the plugin was loaded. */
  config?: Json;
  runtime?: { config?: { current?(): Json }; channel?: Json };
  registerCli?(add: (context: { program: Command }) => void, names: object): void;
  registerCommand?(command: {
    name: string;
    description: string;
    acceptsArgs: boolean;
    requiredScopes: string[];
    handler(call: CommandCall): Promise<{ text: string }>;
  }): void;
  registerHttpRoute?(route: {
    path: string;
    auth: "gateway";
    match: "exact";
    /** With this, a request has the scopes of its own device, and not just those that any request gets. */
    gatewayRuntimeScopeSurface?: "trusted-operator";
    handler(request: IncomingMessage, response: ServerResponse): Promise<void>;
  }): void;
  registerService?(service: { id: string; start(context?: SchedulerContext): void; stop(): void }): void;
  on?(hook: "gateway_start", handler: (event: unknown, context?: SchedulerContext) => void): void;
  session?: { controls?: { registerControlUiDescriptor?(descriptor: object): void } };
}
