// A command that the model called for itself is read by the model. One that a Code Mode program started is read by
// that program, and must not be cut. The spawns look the same, so only the model's own calls tell them apart.
import type { Json } from "../json/json.ts";
import { type Caller, commonTo } from "./caller.ts";

/** The gateway's default and longest wait before a command goes to the background. */
export const DEFAULT_YIELD_MS = 10_000;
const MAX_YIELD_MS = 120_000;
/** As long as the gateway waits for a call to be approved. */
const REMEMBER_MS = 30 * 60_000;
const MAX_CALLS = 100;
/** The end of a command is enough to know it by. */
const KEY_CHARS = 1000;

export interface DirectCall {
  /** How long the gateway waits before it shows the model what there is so far. */
  yieldMs: number;
  /** As the model wrote it, unless it is very long. */
  command?: string;
  caller: Caller;
}

export interface DirectCalls {
  /** The model has called `exec` with these arguments. */
  expect(args: Json, caller?: Caller): void;
  /** The call behind a spawn whose last argument is `script`. Each is claimed once. */
  claim(script: string): DirectCall | undefined;
}

/** The gateway may put lines of its own before a command, and quote it for `eval`. */
const unquoted = (script: string): string => script.replace(/['\\]/g, "").trim();

export function createDirectCalls(): DirectCalls {
  let calls: (DirectCall & { key: string; isWhole: boolean; at: number })[] = [];
  return {
    expect(args, caller = {}) {
      // Code Mode's `exec` takes its program as `code`, or under the name `command`, which then matches no spawn.
      const command = typeof args?.command === "string" ? unquoted(args.command) : "";
      if (!command) return;
      const asked = typeof args.yieldMs === "number" ? Math.min(args.yieldMs, MAX_YIELD_MS) : DEFAULT_YIELD_MS;
      const call = { key: command.slice(-KEY_CHARS), isWhole: command.length <= KEY_CHARS, at: performance.now() };
      calls = [
        ...calls.slice(1 - MAX_CALLS),
        {
          ...call,
          caller,
          command: call.isWhole ? args.command : undefined,
          yieldMs: args.background === true ? 0 : asked,
        },
      ];
    },
    claim(script) {
      const text = unquoted(script);
      const matches = calls.filter(
        ({ key, isWhole, at }) =>
          performance.now() - at < REMEMBER_MS &&
          text.endsWith(key) &&
          (!isWhole || /(?:^|\neval |PATH; )$/.test(text.slice(0, -key.length).slice(-8))),
      );
      const claimed = matches.at(-1);
      if (!claimed) return undefined;
      // Of several who called for the same command, any may be the first to start it, and so any the next.
      const caller = commonTo(matches.map((call) => call.caller));
      for (const call of matches) call.caller = caller;
      calls = calls.filter((call) => call !== claimed);
      return claimed;
    },
  };
}
