// Calls OPENCLAW_ERROR_HANDLER through a runner: a short-lived process that waits to record whether the handler failed.
import fs from "node:fs";
import type { FatalEvent } from "../../src/events/kinds/host.ts";
import { HANDLER_VARIABLE, IN_HANDLER_VARIABLE } from "../../src/settings/environment.ts";
import { handlerCalls } from "../../src/store/kinds.ts";
import { withoutMarks } from "../../src/store/mark.ts";
import { runDetached } from "../../src/system/detached.ts";
import type { Context } from "./context.ts";

export interface Death {
  reason: FatalEvent["reason"];
  pid: number;
  handler?: string;
  /** This process is a gateway that is exiting, so what it starts now may be killed in a moment. */
  isExitingGateway?: boolean;
}

function handlerEnvironment(): NodeJS.ProcessEnv {
  // The gateway's options for Node, such as a debugger's port or a preload, must not reach the handler.
  const { [HANDLER_VARIABLE]: _, NODE_OPTIONS: __, ...env } = withoutMarks(process.env);
  return { ...env, [IN_HANDLER_VARIABLE]: "1" };
}

export const startHandler = ({
  handler,
  argument,
}: {
  handler: string;
  argument: string;
}): ReturnType<typeof runDetached> => runDetached(handler, [argument], handlerEnvironment());

/** The runner is the watchdog's `bundle`, started with --call. */
export const startRunner = (bundle: string, state: string, name: string, ...flags: string[]): void =>
  void runDetached(process.execPath, [bundle, state, "--call", name, ...flags], handlerEnvironment());

/** Audits a fatal exit and calls the handler, if any. The handler gets no message or stack, which may hold secrets. */
export function reportDeath(context: Context, bundle: string, { reason, pid, handler, isExitingGateway }: Death): void {
  context.audit({ event: "fatal", reason, processId: pid });
  if (!handler) return;
  const argument = JSON.stringify({ schemaVersion: 1, reason, timestamp: new Date().toISOString(), pid });
  try {
    fs.accessSync(bundle);
    const name = `${Date.now()}-${process.pid}-${process.hrtime.bigint()}`;
    handlerCalls.write(context.state, name, { handler, argument });
    startRunner(bundle, context.state, name, ...(isExitingGateway ? ["--linger"] : []));
  } catch {
    // The call can't be stored, perhaps because a full disk caused the exit, so make it directly.
    startHandler({ handler, argument });
  }
}
