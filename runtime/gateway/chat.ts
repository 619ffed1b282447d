// Tidies a reply that was cut on its way to a chat. The transcript keeps its notices, which later requests need.

import type { Json } from "../../src/json/json.ts";
import { HOOK_RUNNER_HOLDER } from "../../src/openclaw/releases.ts";
import { tidied } from "../../src/turn/tidy.ts";
import type { Runtime } from "./runtime.ts";

/** A reply is delivered within a second or two of its stream's end. */
const DELIVERY_MS = 15_000;
const REMEMBERED_CUTS = 100;
const HOOK = "reply_payload_sending";

/** Makes a function that is told of each cut reply once it is complete, by the events that its notices name. */
export function tidyChats(runtime: Runtime): (eventIds: string[]) => void {
  let ids: string[] = [];
  /** For each reply that is on its way, when to stop waiting for it. */
  let dueAts: number[] = [];
  const hooked = new WeakSet<object>();

  function tidy(payload: Json): Json {
    if (typeof payload?.text !== "string") return undefined;
    const text = tidied(payload.text, (notice) => ids.some((id) => notice.includes(id)));
    if (text === payload.text) return undefined;
    dueAts.shift();
    return { ...payload, text };
  }

  /** The gateway shows no live preview while anything has this hook, so the guard has it only as such a reply goes out. */
  function hook(runner: Json): void {
    const { hasHooks, runReplyPayloadSending: run } = runner ?? {};
    if (typeof hasHooks !== "function" || typeof run !== "function" || hooked.has(runner)) return;
    hooked.add(runner);
    runner.hasHooks = (name: string, ...rest: unknown[]): boolean =>
      (name === HOOK && dueAts.some((dueAt) => performance.now() < dueAt)) || hasHooks.call(runner, name, ...rest);
    runner.runReplyPayloadSending = async (event: Json, ...rest: unknown[]): Promise<Json> => {
      const payload = runtime.failOpen("the tidying of a reply", () => tidy(event?.payload));
      const result = await run.call(runner, payload ? { ...event, payload } : event, ...rest);
      return payload ? { ...result, payload: result?.payload ?? payload } : result;
    };
  }

  return (eventIds) => {
    ids = [...ids, ...eventIds].slice(-REMEMBERED_CUTS);
    dueAts = [...dueAts.filter((dueAt) => performance.now() < dueAt), performance.now() + DELIVERY_MS];
    hook((globalThis as Json)[Symbol.for(HOOK_RUNNER_HOLDER)]?.hookRunner);
  };
}
