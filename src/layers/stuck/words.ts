// What the model, the person and the audit log are told of a stuck run.
import { wholeCharacters } from "../../detect/characters.ts";
import { redactedStart } from "../../redact/redact.ts";
import { printable } from "../../util/printable.ts";
import type { StuckVerdict } from "./step.ts";

const SHOWN_CALLS = 3;
const SHOWN_CHARS = 100;
/** More than is shown, since white space is collapsed afterwards. */
const REDACTED_CHARS = 500;

/** One line of inline code, in which a chat shows links and mentions as text. */
function quote(text: string): string {
  const line = redactedStart(text, REDACTED_CHARS).replace(/\s+/g, " ").replaceAll("`", "'");
  return `\`${printable(wholeCharacters(line.slice(0, SHOWN_CHARS)))}${line.length > SHOWN_CHARS ? "…" : ""}\``;
}

export function listRepeated({ repeated }: StuckVerdict): string {
  const more = repeated.length - SHOWN_CALLS;
  return repeated.slice(0, SHOWN_CALLS).map(quote).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** What follows "you" or "the agent". */
export function deedOf(verdict: StuckVerdict): string {
  const [what, { kind, times }] = [listRepeated(verdict), verdict];
  if (kind === "reply") return `gave the reply ${what} ${times} times`;
  if (kind === "cycle") return `went round the same calls up to ${times} times, with the same results: ${what}`;
  if (kind === "near-repeat") return `called ${what}, or nearly that, ${times} times, and it failed in the same way`;
  return `called ${what} ${times} times, with the same result`;
}

// Each request writes the notes of its history anew, and signed thinking is bound to them, so these words must stay.
export const noteFor = (verdict: StuckVerdict): string =>
  `[LLM Stream Guard: you are going round in circles. You ${deedOf(verdict)}. ` +
  "Do something different, or stop and tell the user what blocks you. " +
  "If you are waiting for something, or repeat on purpose, sleep between the calls. If you go on repeating, this run will be ended.]";

export const endingFor = (verdict: StuckVerdict): string =>
  `LLM Stream Guard ended this run, because it was going round in circles. The agent ${deedOf(verdict)}. ` +
  "Nothing more was tried, so the task may be unfinished. Send a message to go on, if you can with a hint.";
