// Gives a run that goes round in circles its note, and then its ending. The gateway never stores the note, so each
// request works out all the notes of its history again, and they come out the same.
import { LRUCache } from "lru-cache";
import type { StuckEvent } from "../../events/stuck.ts";
import type { Work } from "../../work.ts";
import type { Conversation } from "../conversation.ts";
import { turnsOf } from "./replies.ts";
import { createStuckWatch, type Due, eventFor, type StuckLimits } from "./watch.ts";

/** A request that failed is sent again within minutes, and is no second event. */
const RESENDS = { max: 1000, ttl: 5 * 60_000 };

export interface StuckPolicy extends StuckLimits {
  isObserving: boolean;
  model?: string;
  /** Tells two conversations apart that read the same. */
  session?: string;
  onEvent(event: StuckEvent): void;
}

export type StuckPass = (
  conversation: Pick<Conversation, "steps" | "ending" | "isStructured">,
  policy: StuckPolicy,
) => Work<boolean>;

/** It runs after the caps, which would otherwise cut its note. */
export function createStuckPass(): StuckPass {
  const told = new LRUCache<string, true>(RESENDS);

  return function* (conversation, policy) {
    const steps = conversation.steps();
    const turns = turnsOf(steps);
    const current = turns.at(-1) ?? [];
    let isEdited = false;
    let due: Due | undefined;
    for (const turn of turns) {
      due = undefined;
      if (turn.length <= policy.warnAfter || (policy.isObserving && turn !== current)) continue;
      const watch = createStuckWatch(policy);
      for (const reply of turn) {
        due = watch(reply);
        if (due?.action === "warn" && !policy.isObserving) {
          reply.last.replace(`${reply.last.text}\n\n${due.words}`);
          isEdited = true;
        }
        yield;
      }
    }
    if (!due || (due.action === "end" && conversation.isStructured)) return isEdited;

    const isEnding = due.action === "end" && !policy.isObserving;
    if (isEnding) conversation.ending = due.words;
    const event = eventFor({ ...due, isAgain: due.isAgain && !isEnding }, policy.isObserving, policy.model);
    const key = JSON.stringify([policy.session, event, steps.length, current.at(-1)?.last.id]);
    if (event && (isEnding || !told.has(key))) policy.onEvent(event);
    told.set(key, true);
    return isEdited;
  };
}
