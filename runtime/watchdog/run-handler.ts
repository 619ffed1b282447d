import { setTimeout as sleep } from "node:timers/promises";
import { handlerCalls, handlerResult } from "../../src/store/kinds.ts";
import type { Context } from "../context/context.ts";
import { startHandler } from "../context/error-handler.ts";

/** A service manager that kills this process with the gateway does so within this time. The call then stays stored. */
const LINGER_MS = 1000;
/** A handler that takes longer is left to run, and how it ends is not recorded. */
const HANDLER_WAIT_MS = 60_000;

/** Makes a pending call to the error handler, and records the result for `status`. */
export async function runHandler(context: Context, name: string, lingers: boolean): Promise<void> {
  if (lingers) await sleep(LINGER_MS);
  const call = handlerCalls.take(context.state, name);
  if (!call) return;
  const child = startHandler(call);
  const failure = await new Promise<string | undefined>((resolve) => {
    if (!child) return resolve("it could not be started");
    const timer = setTimeout(() => resolve(undefined), HANDLER_WAIT_MS);
    child.on("exit", (code, signal) => {
      clearTimeout(timer);
      resolve(code === 0 ? undefined : `it ended with ${signal ?? `status ${code}`}`);
    });
  });
  handlerResult.write(context.state, { handler: call.handler, time: new Date().toISOString(), failure });
  if (failure) context.audit({ event: "fault", part: "the error handler", cause: failure });
}
