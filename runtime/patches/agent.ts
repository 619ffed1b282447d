// Every model that the gateway runs itself passes its Agent, and every run reads `streamFn` from its Agent as it begins.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { Json } from "../../src/json/json.ts";
import { loadAgentPrototype } from "../../src/openclaw/agent-class.ts";
import { messageOf } from "../../src/util/errors.ts";
import { disguise, type Patch, type Preload, type Reporter } from "./patch.ts";

const LISTENING = "tracing:net.server.listen:asyncEnd";
/** Node refuses to require a module that the gateway is just importing. */
const TRIES = { most: 40, everyMs: 250 };

/** The Agent ends an aborted run with an empty message, which its listeners store only at `message_end`. */
function abortWith(agent: Json, lastMessage: Json): () => void {
  const unsubscribe = agent.subscribe(({ type, message }: Json) => {
    if (type === "message_start" && message?.stopReason === "aborted")
      Object.assign(message, { errorMessage: undefined }, lastMessage);
  });
  agent.abort();
  return unsubscribe;
}

function wrapRun(preload: Preload, report: Reporter, run: Json): Json {
  return disguise(async function (this: Json, ...args: unknown[]) {
    const own = this.streamFn;
    const atEnd: (() => void)[] = [];
    const guarded = preload.failOpen("the agent patch", () => {
      if (typeof own !== "function") throw new Error("the gateway's Agent has no stream function");
      return preload.layers()?.routes.guardStream(own, {
        onStream: report.saw,
        hasNewMessage: () => this.hasQueuedMessages?.(),
        signal: () => this.signal,
        onEnd: (listener) => atEnd.push(listener),
        abort: (lastMessage) => atEnd.push(abortWith(this, lastMessage)),
      });
    });
    if (guarded) this.streamFn = disguise(guarded, own);
    try {
      return await run.apply(this, args);
    } finally {
      if (guarded && this.streamFn === guarded) this.streamFn = own;
      for (const listener of atEnd) preload.failOpen("the agent patch", listener);
    }
  }, run);
}

function patch(preload: Preload, report: Reporter, triesLeft: number): void {
  try {
    const prototype = loadAgentPrototype(preload.app);
    for (const name of ["prompt", "continue"].filter((each) => prototype?.[each]))
      prototype[name] = wrapRun(preload, report, prototype[name]);
    report.state(prototype ? "held" : "absent");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "MODULE_NOT_FOUND" || triesLeft === 0)
      report.state("failed", messageOf(error).split("\n")[0]);
    else setTimeout(patch, TRIES.everyMs, preload, report, triesLeft - 1).unref();
  }
}

export const agent: Patch = {
  name: "agent",
  layer: "breaker",
  apply(preload, report) {
    if (!preload.runsGateway) return;
    const start = (): void => {
      unsubscribe(LISTENING, start);
      setImmediate(patch, preload, report, TRIES.most).unref();
    };
    // The gateway's modules must not run before it has set up their environment, which it has once it listens.
    if (preload.loader === "plugin") start();
    else subscribe(LISTENING, start);
  },
};
