import type { Channel } from "../detect/verdict.ts";
import { printable } from "../util/printable.ts";

// A stored reply is known as one that the guard cut by these words, so later releases must go on finding them.
export const CUT_NOTICE_START = "[LLM Stream Guard: cut ";
const ASKED_AGAIN = "Asked the model again.]";

export const NOTICE_LINE = /^(\[LLM Stream Guard: cut .*\])$/m;

export const ABORT_REASON = "HALLUCINATION_LOOP_DETECTED_BY_ENTROPY_BREAKER";

const WHAT: Record<Channel, string> = {
  text: "a reply that kept repeating itself",
  thinking: "reasoning that kept repeating itself",
  "tool-args": "a tool call that kept repeating itself, and did not run it",
};

/** What a notice says of its cut, so that an operator can look it up. */
export interface Reference {
  file?: string;
  eventId?: string;
}

export function noticeFor(channel: Channel, { file, eventId }: Reference, asksAgain: boolean): string {
  const kept = file ? ` The text is kept in ${printable(file)}.` : eventId ? ` Event ${eventId}.` : "";
  return `${CUT_NOTICE_START}${WHAT[channel]}.${kept} ${asksAgain ? ASKED_AGAIN : "Try other words, or another model.]"}`;
}

export const hasNotice = (text: unknown): boolean => typeof text === "string" && NOTICE_LINE.test(text);

export const hasReasoningNotice = (text: unknown): boolean =>
  hasNotice(text) &&
  String(text)
    .trimStart()
    .startsWith(CUT_NOTICE_START + WHAT.thinking);

/** Whether another attempt follows this text. */
export const hasRetryNotice = (text: unknown): boolean => hasNotice(text) && String(text).includes(ASKED_AGAIN);
