import { EXEC_SIGN, hasExecSign } from "../../src/openclaw/exec.ts";
import type { Command, Spawn } from "../gateway/commands/commands.ts";
import type { Preload, Reporter } from "./patch.ts";

/** A spawn that passes proves little: the patch has done its job once output for the model comes through it. */
function reporting(command: Command, report: Reporter, { argv, isTerminal }: Spawn): Command {
  const wiring = isTerminal ? "terminal" : "pipes";
  let isAwaited = command.isForModel;
  report.saw();
  report.tookInHand(wiring, 0);
  if (argv.length === 0) report.state("failed", "a command came in a form that the guard can't read");
  return {
    ...command,
    hold(chunk) {
      if (isAwaited) report.tookInHand(wiring, 1);
      isAwaited = false;
      return command.hold(chunk);
    },
  };
}

/** Hands a spawn to the guard if it is an agent's command. Anything else costs no more than this look at it. */
export function beginCommand(preload: Preload, report: Reporter, spawn: Spawn): Command | undefined {
  if (!hasExecSign(spawn.env) && !spawn.argv.includes(EXEC_SIGN)) return undefined;
  // An `openclaw` command that an agent runs passes the sign on to all its children.
  if (hasExecSign(process.env) && !preload.runsGateway) return undefined;
  const command = preload.layers()?.commands.begin(spawn);
  return command && reporting(command, report, spawn);
}
