import { HANDLER_VARIABLE, IN_HANDLER_VARIABLE } from "../src/settings/error-handler.ts";
import type { FatalEvent } from "../src/store/watch-events.ts";
import type { Context } from "./context.ts";
import { runDetached } from "./detached.ts";

/** Tells `handler`, if there is one, of a death, and records it. It gets no message and no stack: they may hold secrets. */
export function callErrorHandler(
  context: Context,
  handler: string | undefined,
  reason: FatalEvent["reason"],
  pid: number,
): void {
  const { [HANDLER_VARIABLE]: _, ...env } = process.env;
  const argument = JSON.stringify({ schemaVersion: 1, reason, timestamp: new Date().toISOString(), pid });
  const hasStarted = handler && runDetached(handler, [argument], { ...env, [IN_HANDLER_VARIABLE]: "1" });
  context.audit({
    event: "fatal",
    reason,
    processId: pid,
    handler: hasStarted ? "started" : handler ? "failed" : "unset",
  });
}
