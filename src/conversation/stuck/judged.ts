// Every request brings all the earlier steps again, so what was due after each is remembered. That only saves time:
// a turn is checked against what is remembered of it, and judged afresh if anything differs.
import { LRUCache } from "lru-cache";
import type { RunCall } from "../../detect/stuck/step.ts";
import type { Json } from "../../json/json.ts";
import { isCleared } from "../../openclaw/turns.ts";
import type { Work } from "../../util/work.ts";
import { type AnsweredReply, imageAt } from "./replies.ts";
import { createStuckWatch, type Due, type StuckLimits, type StuckWatch } from "./watch.ts";

/**
 * Some twenty full contexts, in characters. A turn that nobody has asked about for an hour is let go when another
 * begins. A timer would keep alive all that the gateway had in its async context, which no size accounts for.
 */
export const REMEMBERED = { max: 2000, maxSize: 16_000_000, ttl: 3_600_000 };

interface JudgedTurn {
  watch: StuckWatch;
  steps: RunCall[][];
  dues: Map<number, Due>;
  chars: number;
}

export interface Judgement {
  /** By the place of the reply in its turn. */
  dues: Map<number, Due>;
  /** False where the request has come before, as it does after a failure. */
  isNew: boolean;
  chars: number;
}

/** `isDeepStrictEqual` alone would take as long as parsing the request. */
function isEqual(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  for (const key in a) if (!isEqual(a[key], b[key])) return false;
  for (const key in b) if (a[key] === undefined && b[key] !== undefined) return false;
  return true;
}

function isSameStep(known: RunCall[], calls: RunCall[] = []): boolean {
  return (
    known.length === calls.length &&
    known.every(({ name, args, result, isError }, index) => {
      const call = calls[index] as RunCall;
      return name === call.name && result === call.result && isError === call.isError && isEqual(args, call.args);
    })
  );
}

/** Results that were cleared all read the same, whatever they said. Like an image, one makes its step new. */
const isUnseen = ({ result }: RunCall): boolean => isCleared(String(result));

export const charsOf = (calls: RunCall[]): number =>
  calls.reduce((sum, { args, result }) => sum + String(result).length + (JSON.stringify(args)?.length ?? 0), 1);

/** `name` says where to look for what is remembered of the turn. */
export type JudgeTurn = (name: string, turn: AnsweredReply[], limits: StuckLimits) => Work<Judgement>;

export function createJudge(): JudgeTurn {
  const remembered = new LRUCache<string, { turn?: JudgedTurn }>(REMEMBERED);
  return function* (name, turn, limits) {
    const key = `${limits.warnAfter} ${limits.endAfter} ${name}`;
    const slot = remembered.get(key);
    const known = slot?.turn;
    // While it grows, no other request may find it. Deleting a cache's only entry would wipe all its arrays.
    if (slot) slot.turn = undefined;
    else remembered.purgeStale();
    const judged: JudgedTurn = known?.steps.every((calls, place) => isSameStep(calls, turn[place]?.calls))
      ? known
      : { watch: createStuckWatch(limits), steps: [], dues: new Map(), chars: 1 };
    const isNew = turn.length > judged.steps.length;
    for (const { calls } of turn.slice(judged.steps.length)) {
      const due = judged.watch({ calls: calls.some(isUnseen) ? [...calls, imageAt(judged.steps.length)] : calls });
      // Only the latest ending can still be acted on.
      if (judged.dues.get(judged.steps.length - 1)?.action === "end") judged.dues.delete(judged.steps.length - 1);
      if (due) judged.dues.set(judged.steps.length, due);
      judged.steps.push(calls);
      judged.chars += charsOf(calls);
      yield;
    }
    remembered.set(key, { turn: judged }, { size: judged.chars });
    return { dues: judged.dues, isNew, chars: judged.chars };
  };
}
