import { isObject, type Json } from "../../src/json/json.ts";
import { hasBroker, hasSupervisor, SUPERVISOR_HOLDER } from "../../src/openclaw/releases.ts";
import { beginCommand } from "./agent-command.ts";
import type { Preload } from "./patch.ts";
import { disguise, type Patch, type Reporter } from "./patch.ts";

const HOLDER = Symbol.for(SUPERVISOR_HOLDER);

type Listener = (text: string) => void;
interface SupervisorInput {
  mode?: string;
  /** A command comes in one of these three, by mode and by release. */
  argv?: string[];
  ptyCommand?: string;
  command?: string;
  cwd?: string;
  scopeKey?: string;
  env?: NodeJS.ProcessEnv;
  onStdout?: Listener;
  onStderr?: Listener;
}
type SupervisorSpawn = (this: unknown, input: SupervisorInput) => Promise<{ pid?: number; wait(): Promise<Json> }>;

function wrap(preload: Preload, report: Reporter, spawn: SupervisorSpawn): SupervisorSpawn {
  return disguise<SupervisorSpawn>(function (input) {
    const command = preload.failOpen("the supervisor patch", () => {
      const { env = {}, cwd, scopeKey, mode, onStdout } = input;
      const argv = input.argv ?? [input.ptyCommand ?? input.command ?? []].flat();
      const deliver = (output: Buffer): void => onStdout?.(output.toString());
      return (
        onStdout && beginCommand(preload, report, { env, argv, cwd, scopeKey, isTerminal: mode === "pty", deliver })
      );
    });
    if (!command) return spawn.call(this, input);
    const through = (listener?: Listener): Listener | undefined =>
      listener && ((text) => void (command.hold(text) || listener(text)));
    const [onStdout, onStderr] = [input.onStdout, input.onStderr].map(through);
    const started = spawn.call(this, { ...input, env: command.env, onStdout, onStderr });
    // This reaction is the first on the promise, so the gateway gets the run with its `wait` replaced.
    const follow = (run: Awaited<typeof started>): void => {
      command.started(run.pid);
      const exited = (exit: Json): Json => {
        command.exited(exit?.exitCode, exit?.exitSignal || exit?.timedOut);
        return exit;
      };
      const ended = run.wait().then(exited).finally(command.end);
      ended.catch(() => {});
      run.wait = () => ended;
    };
    started.then((run) => preload.failOpen("the supervisor patch", () => follow(run)), command.end);
    return started;
  }, spawn);
}

/** `current` is made on first need, and again after a restart inside the process. */
function watchHolder(preload: Preload, report: Reporter, holder: Json): void {
  if (!isObject(holder) || !("current" in holder)) {
    report.state("failed", "the supervisor's holder has changed its shape");
    return;
  }
  let current: Json;
  const set = (supervisor: Json): void => {
    current = supervisor;
    if (!supervisor) return;
    const isPatched =
      typeof supervisor.spawn === "function" &&
      Reflect.set(supervisor, "spawn", wrap(preload, report, supervisor.spawn));
    report.state(isPatched ? "held" : "failed", isPatched ? undefined : "the supervisor has no spawn to replace");
  };
  report.state("held");
  set(holder.current);
  Object.defineProperty(holder, "current", { get: () => current, set, enumerable: true, configurable: true });
}

export const supervisor: Patch = {
  name: "supervisor",
  layer: "caps",
  apply(preload, report) {
    if (Object.hasOwn(globalThis, HOLDER)) return watchHolder(preload, report, (globalThis as Json)[HOLDER]);
    // The gateway makes the holder only if globalThis has none of its own, so the trap is on the prototype.
    Object.defineProperty(Object.getPrototypeOf(globalThis), HOLDER, {
      configurable: true,
      set(value) {
        Object.defineProperty(this, HOLDER, { value, writable: true, enumerable: true, configurable: true });
        preload.failOpen("the supervisor patch", () => watchHolder(preload, report, value));
      },
    });
    // Only a gateway reports, so only it pays to learn whether a holder will come.
    if (!(preload.runsGateway || preload.loader === "plugin") || hasSupervisor(preload.app)) report.state("waiting");
    else if (!hasBroker(preload.app)) report.state("absent");
    else report.state("failed", "this release starts commands in a broker, by no supervisor that the guard knows");
  },
};
