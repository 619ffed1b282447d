// The gateway authenticates a request to a plugin's route, and leaves its scopes for the plugin to check
// (OpenClaw 2026.9.6, dist/plugins-http-*.mjs).
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { listOf } from "../json/json.ts";

/** The one scope that the frame of a tab has. */
export const READ_SCOPE = "operator.read";
/** Each of these includes it. */
const READING_SCOPES = [READ_SCOPE, "operator.write", "operator.admin"];

/** Whether the request that is being handled is an operator's who may read. Throws if the install can't tell. */
export async function mayRead(app: string): Promise<boolean> {
  const file = createRequire(path.join(app, "package.json")).resolve("openclaw/plugin-sdk/plugin-runtime");
  const { getPluginRuntimeGatewayRequestScope: requestScope } = await import(pathToFileURL(file).href);
  return listOf(requestScope()?.client?.connect?.scopes).some((scope) => READING_SCOPES.includes(scope));
}
