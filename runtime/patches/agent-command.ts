import { EXEC_SIGN, hasExecSign } from "../../src/openclaw/exec.ts";
import type { Command, Spawn } from "../gateway/commands/commands.ts";
import type { Preload, Reporter } from "./patch.ts";

/** Hands a spawn to the guard if it is an agent's command. Anything else costs no more than this look at it. */
export function beginCommand(preload: Preload, report: Reporter, spawn: Spawn): Command | undefined {
  if (!hasExecSign(spawn.env) && !spawn.argv.includes(EXEC_SIGN)) return undefined;
  // An `openclaw` command that an agent runs passes the sign on to all its children.
  if (hasExecSign(process.env) && !preload.runsGateway) return undefined;
  const command = preload.layers()?.commands.begin(spawn);
  if (command) report.saw();
  return command;
}
