// Learns how this process is ending, without ever deciding it. The cause is noted when it happens and acted on at
// `exit`, because OpenClaw survives some uncaught errors.
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { namesEntry } from "../../src/openclaw/entry.ts";
import { handlerFrom } from "../../src/settings/environment.ts";
import { onExit } from "../../src/system/on-exit.ts";
import type { ProcessEnding } from "../gateway/life/ending.ts";
import type { Patch } from "./patch.ts";

/** A process that is still running this long after an error, or after the end of its respawned self, has gone on. */
const GONE_ON_MS = 2000;
const ONLOOKER = Symbol.for("llm-stream-guard.onlooker");

/** Listens only while someone else does, because any listener keeps Node from dying of the rejection. */
function lookOnRejections(onRejection: () => void): void {
  const event = "unhandledRejection";
  const onlooker = Object.assign(onRejection, { [ONLOOKER]: true });
  const isOthers = (listener: object): boolean => !(ONLOOKER in listener);
  const join = (): void =>
    void (process.listeners(event).includes(onlooker) || process.prependListener(event, onlooker));
  if (process.listeners(event).some(isOthers)) join();
  process.on("newListener", (name: string, listener) => name === event && isOthers(listener) && join());
  process.on("removeListener", (name: string) => {
    if (name === event && !process.listeners(event).some(isOthers)) process.off(event, onlooker);
  });
}

export const fatal: Patch = {
  name: "exit",
  layer: "watchdog",
  apply(preload, report) {
    // Read now: a `.env` file that OpenClaw loads later may be the workspace's, and must not name a program to run.
    const handler = handlerFrom(process.env);
    if (!handler && !preload.runsGateway) return;
    const args = process.argv.slice(2);
    const ending: Omit<ProcessEnding, "code"> = { handler, entry: process.argv[1], isLauncher: false };
    let timer: NodeJS.Timeout | undefined;

    function note(cause: ProcessEnding["cause"]): void {
      ending.cause = cause;
      clearTimeout(timer);
      timer = setTimeout(() => (ending.cause = undefined), GONE_ON_MS).unref();
    }

    function noteRespawn(child: ChildProcess): void {
      const [script = "", ...rest] = child.spawnargs.slice(-1 - args.length);
      const isEntry = script === ending.entry || namesEntry(script);
      if (!isEntry || rest.some((arg, i) => arg !== args[i])) return;
      ending.isLauncher = true;
      child.prependOnceListener("exit", () => setTimeout(() => (ending.isLauncher = false), GONE_ON_MS).unref());
      if (preload.runsGateway) preload.layers()?.life.handOver();
    }

    process.on("uncaughtExceptionMonitor", (_, origin) =>
      note(origin === "unhandledRejection" ? "unhandled_rejection" : "uncaught_exception"),
    );
    if (handler) lookOnRejections(() => note("unhandled_rejection"));
    subscribe("child_process", (message) => {
      const child = (message as { process: ChildProcess }).process;
      child.once("spawn", () => preload.failOpen("the exit patch", () => noteRespawn(child)));
    });
    onExit((code) => {
      if (Number(code) === 0 && !preload.runsGateway) return;
      preload.failOpen("the exit patch", () => preload.layers()?.life.end({ ...ending, code: Number(code) }));
    });
    report.state("held");
  },
};
