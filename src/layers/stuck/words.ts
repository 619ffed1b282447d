// What the model, the person and the audit log are told of a stuck run.
import { redactedStart } from "../../redact/redact.ts";
import { printable } from "../../util/printable.ts";
import type { StuckVerdict } from "./tracker.ts";

const SHOWN_CALLS = 3;
const SHOWN_CHARS = 100;

/** One line of inline code, in which a chat shows links and mentions as text. */
const quote = (text: string): string =>
  `\`${printable(redactedStart(text, SHOWN_CHARS).replace(/\s+/g, " ").replaceAll("`", "'"))}\``;

export function listRepeated({ repeated }: StuckVerdict): string {
  const more = repeated.length - SHOWN_CALLS;
  return repeated.slice(0, SHOWN_CALLS).map(quote).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Completes a sentence that begins with "You" or "The agent". */
export function summaryOf(verdict: StuckVerdict): string {
  const [what, { kind, times }] = [listRepeated(verdict), verdict];
  if (kind === "reply") return `gave the reply ${what} ${times} times`;
  if (kind === "cycle") return `went round the same calls up to ${times} times, with the same results: ${what}`;
  if (kind === "near-repeat") return `called ${what}, or nearly that, ${times} times, and it failed in the same way`;
  return `called ${what} ${times} times, with the same result`;
}

export const noteFor = (verdict: StuckVerdict): string =>
  `[LLM Stream Guard: you are going round in circles. You ${summaryOf(verdict)}. ` +
  "Do something different, or stop and tell the user what blocks you. " +
  "If you are waiting for something, or repeat on purpose, sleep between the calls. " +
  "If you go on repeating, this run may be slowed or ended.]";

export const endingFor = (verdict: StuckVerdict): string =>
  `LLM Stream Guard ended this run, because it was going round in circles. The agent ${summaryOf(verdict)}. ` +
  "Nothing more was tried, so the task may be unfinished. Send a message to go on, if you can with a hint.";
