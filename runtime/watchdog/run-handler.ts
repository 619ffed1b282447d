import { setTimeout as sleep } from "node:timers/promises";
import { noteHandlerResult, takeCall } from "../../src/store/handler-calls.ts";
import type { Context } from "../context/context.ts";
import { startHandler } from "../context/error-handler.ts";

/** If the gateway's exit is to take this process with it, that happens within this time, and the call stays on disk. */
const LINGER_MS = 1000;
/** A handler that takes longer is left to run, and how it ends is not recorded. */
const PATIENCE_MS = 60_000;

/** Makes a waiting call to the error handler, and records how it went for `status`. */
export async function runHandler(context: Context, name: string, lingers: boolean): Promise<void> {
  if (lingers) await sleep(LINGER_MS);
  const call = takeCall(context.state, name);
  if (!call) return;
  const child = startHandler(call);
  const failure = await new Promise<string | undefined>((resolve) => {
    if (!child) return resolve("it could not be started");
    const timer = setTimeout(() => resolve(undefined), PATIENCE_MS);
    child.on("exit", (code, signal) => {
      clearTimeout(timer);
      resolve(code === 0 ? undefined : `it ended with ${signal ?? `status ${code}`}`);
    });
  });
  noteHandlerResult(context.state, { handler: call.handler, time: new Date().toISOString(), failure });
  if (failure) context.audit({ event: "fault", part: "the error handler", cause: failure });
}
