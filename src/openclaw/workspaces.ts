// Where each agent works, and what it can read.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Json } from "../json/json.ts";
import type { Caller } from "./caller.ts";
import { agentsOf, readGatewayConfig } from "./config.ts";
import { userPath } from "./paths.ts";

/** One gateway's state folder, config and environment. */
export interface Setup {
  state: string;
  config: Json;
  env: NodeJS.ProcessEnv;
}

const idOf = (entry: Json): string =>
  String(entry?.id ?? "main")
    .trim()
    .toLowerCase();
const entryOf = (config: Json, agent: string | undefined): Json =>
  agentsOf(config).find((entry) => idOf(entry) === agent);

function folderIn(value: unknown, env: NodeJS.ProcessEnv): string | undefined {
  if (typeof value !== "string" || value.trim() === "") return undefined;
  return userPath(
    value.replace(/\$\{([A-Z_][A-Z0-9_]*)\}/g, (whole, name) => env[name] ?? whole),
    env,
  );
}

/** The ids that the config has, the default agent's first. */
export function agentIds(config: Json): [string, ...string[]] {
  const agents = agentsOf(config);
  const first = idOf(agents.find((entry) => entry?.default === true) ?? agents[0]);
  return [first, ...agents.map(idOf).filter((id) => id !== first)];
}

/** Without an `agent`, the default one's. Releases differ on where an unnamed workspace is, so the one that exists counts. */
export function workspaceOf({ state, config, env }: Setup, agent: string = agentIds(config)[0]): string {
  const entry = entryOf(config, agent);
  const named = folderIn(entry?.workspace, env);
  if (named) return named;
  const base = folderIn(config.agents?.defaults?.workspace, env);
  const usual = base ?? folderIn(env.OPENCLAW_WORKSPACE_DIR, env) ?? path.join(state, "workspace");
  const [first, ...others] = agentIds(config);
  if (agent === first && (entry?.default === true || others.length === 0)) return usual;
  const own = [...(base ? [path.join(base, agent)] : []), path.join(state, `workspace-${agent}`)];
  return own.find((folder) => fs.existsSync(folder)) ?? (agent === first ? usual : (own[0] as string));
}

export const findWorkspace = (state: string, env: NodeJS.ProcessEnv): string =>
  workspaceOf({ state, config: readGatewayConfig(state, env), env });

/** Each agent's, the default one's first. */
export const workspacesOf = (setup: Setup): string[] => [
  ...new Set(agentIds(setup.config).map((agent) => workspaceOf(setup, agent))),
];

export const findWorkspaces = (state: string, env: NodeJS.ProcessEnv): string[] =>
  workspacesOf({ state, config: readGatewayConfig(state, env), env });

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** The folder that a sandbox has instead of the workspace, under the names that current and earlier releases give it. */
function sandboxFolders(setup: Setup, sandbox: Json, { agent, session }: Caller): string[] {
  const root = folderIn(sandbox.workspaceRoot, setup.env) ?? path.join(setup.state, "sandboxes");
  const scope = sandbox.scope ?? { true: "session", false: "shared" }[String(sandbox.perSession)];
  if (scope === "shared") return [root];
  const key = scope === "session" ? session : `agent:${agent}`;
  if (!key) return [];
  const current = sha256(`${key}:workspace:${sha256(workspaceOf(setup, agent)).slice(0, 32)}`);
  const words = key.toLowerCase().replace(/[^a-z0-9._-]+/g, "-");
  const names = [`workspace-${current.slice(0, 32)}`, `${words.slice(0, 32)}-${sha256(key).slice(0, 8)}`];
  return names.map((name) => path.join(root, name));
}

const sandboxOf = (config: Json, agent: string | undefined): Json => ({
  ...config.agents?.defaults?.sandbox,
  ...entryOf(config, agent)?.sandbox,
});

const isKeptToWorkspace = (config: Json, agent: string | undefined): boolean =>
  (entryOf(config, agent)?.tools?.fs?.workspaceOnly ?? config.tools?.fs?.workspaceOnly) === true;

/** Whether the owner keeps the host from this agent, in any of its sessions. */
export const isConfined = (config: Json, agent: string | undefined): boolean =>
  isKeptToWorkspace(config, agent) || (sandboxOf(config, agent).mode ?? "off") !== "off";

/** The one folder that a caller's file tools can read. Nothing if they can read STATE, or the folder is not certain. */
export function confinementOf(setup: Setup, caller: Caller): string | undefined {
  const { config } = setup;
  const [first, ...others] = agentIds(config);
  const agent = caller.agent ?? (others.length === 0 ? first : undefined);
  if (!agent) return undefined;
  const sandbox = sandboxOf(config, agent);
  const mainSessions = ["global", `agent:${agent}:${config.session?.mainKey ?? "main"}`.toLowerCase()];
  const isSandboxed =
    sandbox.mode === "all" || (sandbox.mode === "non-main" && caller.session && !mainSessions.includes(caller.session));
  if (isSandboxed && sandbox.workspaceAccess !== "rw")
    return sandboxFolders(setup, sandbox, { ...caller, agent }).find((folder) => fs.existsSync(folder));
  return isSandboxed || isKeptToWorkspace(config, agent) ? workspaceOf(setup, agent) : undefined;
}
