// On earlier releases, `exec` spawns in the gateway. Every function of node:child_process that is not synchronous ends
// in this method, however it was imported.
import { ChildProcess } from "node:child_process";
import type { EventEmitter } from "node:events";
import { EXEC_SIGN } from "../../src/openclaw/exec.ts";
import type { Command } from "../gateway/commands/commands.ts";
import { beginCommand } from "./agent-command.ts";
import type { Preload } from "./patch.ts";
import { disguise, type Patch, type Reporter } from "./patch.ts";

interface SpawnOptions {
  args?: string[];
  cwd?: string;
  envPairs?: string[];
  stdio?: string | unknown[];
}
export type ChildSpawn = (this: ChildProcess, options: SpawnOptions) => unknown;

export const envOf = (pairs: string[]): NodeJS.ProcessEnv =>
  Object.fromEntries(pairs.map((pair) => pair.split(/(?<=.)=(.*)/s, 2)));

export const envPairsOf = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(env).map(([name, value]) => `${name}=${value}`);

/** The gateway's probes of the user's shell carry the sign too, but ignore stderr. */
const pipesBoth = ({ stdio = "pipe" }: SpawnOptions): boolean =>
  Array.isArray(stdio) ? [stdio[1], stdio[2]].every((kind) => (kind ?? "pipe") === "pipe") : stdio === "pipe";

/** Shows `isTaken` each event first. Listeners stay as they are, so none can be removed or added around it. */
function intercept(emitter: EventEmitter, isTaken: (event: string | symbol, value: Buffer) => boolean): void {
  const { emit } = emitter;
  const value: EventEmitter["emit"] = (event, ...rest) => isTaken(event, rest[0]) || emit.call(emitter, event, ...rest);
  Object.defineProperty(emitter, "emit", { value, writable: true, configurable: true });
}

function begin(preload: Preload, report: Reporter, child: ChildProcess, options: SpawnOptions): Command | undefined {
  const { args = [], envPairs = [] } = options;
  if (!(envPairs.includes(EXEC_SIGN) || args.includes(EXEC_SIGN)) || !pipesBoth(options)) return undefined;
  const env = envOf(envPairs);
  const deliver = (output: Buffer): void => {
    const { stdout } = child;
    const chunk = stdout?.readableEncoding ? output.toString(stdout.readableEncoding) : output;
    if (stdout) Object.getPrototypeOf(stdout).emit.call(stdout, "data", chunk);
  };
  return beginCommand(preload, report, { env, argv: args, cwd: options.cwd, isTerminal: false, deliver });
}

function follow(child: ChildProcess, command: Command): void {
  const streams = [child.stdout, child.stderr].flatMap((stream) => stream ?? []);
  for (const stream of streams) intercept(stream, (event, chunk) => event === "data" && command.hold(chunk));
  command.started(child.pid);
  intercept(child, (event) => {
    if (event === "exit") command.exited(child.exitCode, child.signalCode);
    if (event === "close") command.end();
    return false;
  });
}

export const childProcess: Patch = {
  name: "child_process",
  layer: "caps",
  apply(preload, report) {
    const prototype = ChildProcess.prototype as ChildProcess & { spawn: ChildSpawn };
    const { spawn } = prototype;
    prototype.spawn = disguise<ChildSpawn>(function (options) {
      const command = preload.failOpen("the child_process patch", () => begin(preload, report, this, options));
      if (!command) return spawn.call(this, options);
      try {
        const result = spawn.call(this, { ...options, envPairs: envPairsOf(command.env) });
        preload.failOpen("the child_process patch", () => follow(this, command));
        return result;
      } catch (error) {
        command.end();
        throw error;
      }
    }, spawn);
    report.state("held");
  },
};
