// Gives a run that goes round in circles its note, and then its ending. The gateway never stores the note, so each
// request works out all the notes of its history again, and they come out the same.
import type { StuckEvent } from "../../events/kinds/stuck.ts";
import type { Work } from "../../util/work.ts";
import type { Conversation } from "../conversation.ts";
import { createJudge } from "./judged.ts";
import { createKeptTurns } from "./kept.ts";
import { type AnsweredReply, turnsOf } from "./replies.ts";
import { type Due, eventFor, type StuckLimits } from "./watch.ts";

export interface StuckPolicy extends StuckLimits {
  isObserving: boolean;
  model?: string;
  /** Tells two conversations apart that read the same. */
  session?: string;
  onEvent(event: StuckEvent): void;
}

export type StuckPass = (
  conversation: Pick<Conversation, "steps" | "ending" | "isStructured" | "isKept" | "onCall">,
  policy: StuckPolicy,
) => Work<boolean>;

/** The note goes at the end of a result: every provider takes it there, in any order of messages. */
function addNotes(turn: AnsweredReply[], dues: Map<number, Due>): boolean {
  let isEdited = false;
  for (const [place, { action, words }] of dues) {
    const result = turn[place]?.last;
    // A request may pass the guard on two transports.
    if (action !== "warn" || !result || result.text.endsWith(words)) continue;
    result.replace(`${result.text}\n\n${words}`);
    isEdited = true;
  }
  return isEdited;
}

/** It runs after the caps, which would otherwise cut its note. */
export function createStuckPass(): StuckPass {
  const judge = createJudge();
  const kept = createKeptTurns();

  return function* (conversation, policy) {
    const { isObserving, session } = policy;
    const steps = conversation.steps();
    const past = turnsOf(steps, kept.before(steps, session));
    const current = past.pop() ?? [];
    const nameOf = (turn: AnsweredReply[], place: number): string => `${session} ${place} ${turn[0]?.id}`;
    let isEdited = false;
    for (const [place, turn] of past.entries()) {
      if (turn.length <= policy.warnAfter || isObserving) continue;
      const { dues } = yield* judge(nameOf(turn, place), turn, policy);
      if (addNotes(turn, dues)) isEdited = true;
    }

    const { dues, isNew, chars } = yield* judge(nameOf(current, past.length), current, policy);
    if (!isObserving && addNotes(current, dues)) isEdited = true;
    if (conversation.isKept) conversation.onCall = kept.follow(steps, current, chars, session);
    const due = dues.get(current.length - 1);
    if (!due || (due.action === "end" && conversation.isStructured)) return isEdited;

    const isEnding = due.action === "end" && !isObserving;
    if (isEnding) conversation.ending = due.words;
    const event = (isNew || isEnding) && eventFor({ ...due, isAgain: false }, isObserving, policy.model);
    if (event) policy.onEvent(event);
    return isEdited;
  };
}
