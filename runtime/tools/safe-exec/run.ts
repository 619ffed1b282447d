import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { makePipe, type OnChunk, type Reader, readPipe, readStreams } from "./pipe.ts";
import type { ExecRequest } from "./request.ts";
import { endTree, newTreeVariable } from "./tree.ts";

export interface RunResult {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Set after a timeout: the processes that could not be ended. */
  survivors?: number[];
  /** A process that the command left behind still holds its output open. */
  isOutputHeld: boolean;
}

const FORWARDED = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM"] as const;
/** How long a helper such as the `tee` of `> >(tee log)` may take to pass on the command's last lines. */
const LINGER_MS = 200;

/** Returns the function that ends the forwarding. */
function forwardSignals(to: () => ChildProcess | undefined): () => void {
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends these to the command too, and many programs take a second Ctrl-C as "skip the clean-up".
    const cameFromKeyboard =
      (signal === "SIGINT" || signal === "SIGQUIT") && process.getBuiltinModule("node:tty").isatty(0);
    if (!cameFromKeyboard) to()?.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  return () => {
    for (const signal of FORWARDED) process.off(signal, forward);
  };
}

function atMost(ms: number, event: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    event.then(() => clearTimeout(timer)).then(resolve);
  });
}

function waitFor(child: ChildProcess, timeoutSeconds: number | undefined, mark: string): Promise<number[] | undefined> {
  return new Promise((resolve) => {
    const onExit = (): void => {
      clearTimeout(timer);
      resolve(undefined);
    };
    const onTimeout = (): void => {
      child.off("exit", onExit);
      resolve(endTree(child.pid as number, mark));
    };
    const timer = timeoutSeconds === undefined ? undefined : setTimeout(onTimeout, timeoutSeconds * 1000);
    child.once("exit", onExit);
  });
}

/** Rejects when the command can't be started. `unwanted` says that nobody reads the output any more. */
export async function run(request: ExecRequest, onChunk: OnChunk, unwanted: Promise<void>): Promise<RunResult> {
  const { command, args, timeoutSeconds } = request;
  const mark = newTreeVariable();
  const pipe = await makePipe();
  let child: ChildProcess | undefined;
  const stopForwarding = forwardSignals(() => child);
  try {
    const output = pipe?.writeEnd ?? "pipe";
    const env = timeoutSeconds === undefined ? process.env : { ...process.env, [mark]: "1" };
    child = spawn(command, args, { stdio: ["inherit", output, output], env });
    if (pipe) fs.closeSync(pipe.writeEnd);
    await once(child, "spawn");
    // A signal that can't be delivered, as to a command that became root, is no reason to stop.
    child.on("error", () => {});

    const streams = [child.stdout, child.stderr].filter((stream) => stream !== null);
    const reader: Reader = pipe ? readPipe(pipe.readEnd, onChunk) : readStreams(streams, onChunk);
    unwanted.then(reader.close);
    const survivors = await waitFor(child, timeoutSeconds, mark);
    await atMost(LINGER_MS, reader.ended);
    return { code: child.exitCode, signal: child.signalCode, survivors, isOutputHeld: reader.finish() };
  } finally {
    stopForwarding();
  }
}
