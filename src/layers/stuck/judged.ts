// Every request brings all the earlier steps again, so what was due after each is remembered. That only saves time:
// a turn is judged afresh if the last step that was seen of it has changed.
import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { isCleared } from "../../openclaw/turns.ts";
import type { Step } from "../../turn/steps.ts";
import type { Work } from "../../util/work.ts";
import type { RunCall } from "./step.ts";
import { createStuckWatch, type Due, type StuckLimits, type StuckWatch } from "./watch.ts";

interface JudgedTurn {
  watch: StuckWatch;
  last?: { index: number; calls: RunCall[] };
  dues: Map<number, Due>;
}

/** Images are not compared, nor results that the gateway has cleared, so a step with one is taken for new. */
export function callsOf({ calls, hasImage, index }: Step): RunCall[] {
  const seen = calls.map(({ name, args, result }) => ({ name, args, result: result?.text, isError: result?.isError }));
  const isUnseen = hasImage || seen.some(({ result }) => result === undefined || isCleared(result));
  return isUnseen ? [...seen, { name: "image", result: `image ${index}` }] : seen;
}

/** `isNew` is false where the request has come before, as it does after a failure. */
type JudgeTurn = (name: string, steps: Step[], limits: StuckLimits) => Work<{ dues: Map<number, Due>; isNew: boolean }>;

export function createJudge(): JudgeTurn {
  const remembered = new LRUCache<string, JudgedTurn>({ max: 200, ttl: 3_600_000 });
  return function* (name, steps, limits) {
    const key = `${limits.warnAfter} ${limits.endAfter} ${name}`;
    const known = remembered.get(key);
    const at = (known?.last?.index ?? -1) - (steps[0]?.index ?? 0);
    const same = steps[at];
    const goesOn = known && (same ? isDeepStrictEqual(callsOf(same), known.last?.calls) : at === -1);
    const judged: JudgedTurn = goesOn ? known : { watch: createStuckWatch(limits), dues: new Map() };
    const unseen = steps.slice(goesOn ? at + 1 : 0).filter(({ calls }) => calls.length > 0);
    remembered.delete(key);
    for (const step of unseen) {
      judged.last = { index: step.index, calls: callsOf(step) };
      const due = judged.watch(judged.last);
      if (due) judged.dues.set(step.index, due);
      yield;
    }
    remembered.set(key, judged);
    return { dues: judged.dues, isNew: unseen.length > 0 };
  };
}
