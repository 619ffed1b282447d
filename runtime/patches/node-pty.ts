// `exec` with `pty: true` opens a terminal in the gateway, through this package.
import type { Command, Spawn } from "../gateway/commands/commands.ts";
import { beginCommand } from "./agent-command.ts";
import { disguise, type Patch } from "./patch.ts";
import { whenLoaded } from "./when-loaded.ts";

type Subscribe<T> = (listener: (value: T) => void) => { dispose(): void };
interface Terminal {
  onData: Subscribe<string>;
  onExit: Subscribe<{ exitCode?: number; signal?: number } | undefined>;
  pid?: number;
}
type PtySpawn = (file: string, args: string[] | string, options?: Partial<Pick<Spawn, "env" | "cwd">>) => Terminal;

function follow(terminal: Terminal, command: Command, listeners: Set<(text: string) => void>): void {
  // The first to subscribe, so the rest of the output is delivered before the gateway hears of the exit.
  terminal.onExit((exit) => {
    command.exited(exit?.exitCode, exit?.signal);
    command.end();
  });
  command.started(terminal.pid);
  terminal.onData((text) => {
    if (!command.hold(text)) for (const listener of listeners) listener(text);
  });
  const onData: Subscribe<string> = (listener) => {
    listeners.add(listener);
    return { dispose: () => void listeners.delete(listener) };
  };
  Object.defineProperty(terminal, "onData", { value: onData, configurable: true });
}

export const nodePty: Patch = {
  name: "node-pty",
  layer: "caps",
  apply(preload, report) {
    whenLoaded(preload, report, "@lydell/node-pty", (exports) => {
      const spawn: PtySpawn = exports.spawn;
      if (typeof spawn !== "function") throw new Error("@lydell/node-pty has no spawn function");
      exports.spawn = disguise<PtySpawn>((file, args, options) => {
        const listeners = new Set<(text: string) => void>();
        const deliver = (output: Buffer): void => {
          for (const listener of listeners) listener(output.toString());
        };
        const started = { env: options?.env ?? {}, argv: [args].flat(), cwd: options?.cwd, isTerminal: true, deliver };
        const command = preload.failOpen("the node-pty patch", () => beginCommand(preload, report, started));
        if (!command) return spawn(file, args, options);
        try {
          const terminal = spawn(file, args, { ...options, env: command.env });
          preload.failOpen("the node-pty patch", () => follow(terminal, command, listeners));
          return terminal;
        } catch (error) {
          command.end();
          throw error;
        }
      }, spawn);
    });
  },
};
