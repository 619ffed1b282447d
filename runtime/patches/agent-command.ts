import type { Command, Spawn } from "../gateway/commands/commands.ts";
import type { Preload, Reporter } from "./patch.ts";

/** What the gateway's `exec` tool sets: in the environment, or for a sandbox in the arguments of `docker exec`. */
export const EXEC_SIGN = "OPENCLAW_SHELL=exec";

/** Hands a spawn to the guard if it is an agent's command. Anything else costs no more than this look at it. */
export function beginCommand(preload: Preload, report: Reporter, spawn: Spawn): Command | undefined {
  if (spawn.env.OPENCLAW_SHELL !== "exec" && !spawn.argv.includes(EXEC_SIGN)) return undefined;
  // An `openclaw` command that an agent runs passes the sign on to all its children.
  if (process.env.OPENCLAW_SHELL === "exec" && !preload.runsGateway) return undefined;
  const command = preload.layers()?.commands.begin(spawn);
  if (command) report.saw();
  return command;
}
