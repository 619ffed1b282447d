// A reply that was cut, as a person should read it.

import { beforeLoop, endsInProgress } from "../detect/collapse.ts";
import { trackMarkup } from "./markup.ts";
import { hasRetryNotice, NOTICE_LINE } from "./notice.ts";

/** A cut attempt without its loop, and with its open fence or tag closed. */
function startOf(attempt: string, isReplaced: boolean): string {
  // Repetition that moves on may be what was asked for, so it goes only where an answer stands in its place.
  if (!isReplaced && endsInProgress(attempt)) return attempt;
  const markup = trackMarkup();
  const start = beforeLoop(attempt).trimEnd();
  markup.add(start);
  return start + markup.end().closers;
}

/**
 * The healthy start and the answer. The last notice stays where no answer came. A notice that is not `isOwn` is a
 * quotation, and stays as it is.
 */
export function tidied(reply: string, isOwn: (notice: string) => boolean = () => true): string {
  const attempts = [""];
  let notice = "";
  // Notices are at the odd places.
  reply.split(NOTICE_LINE).forEach((piece, place) => {
    if (place % 2 === 0 || !isOwn(piece)) attempts[attempts.length - 1] += piece;
    else {
      attempts.push("");
      notice = piece;
    }
  });
  if (!notice) return reply;
  const answer = (attempts.pop() ?? "").replace(/^\n+/, "");
  const isAnswered = hasRetryNotice(notice);
  const starts = attempts.map((attempt) => startOf(attempt.trimEnd().replace(/^\n+/, ""), isAnswered && answer !== ""));
  // A later attempt often begins as the one before it did.
  const parts = [...starts, isAnswered ? "" : notice, answer];
  const isRepeated = (start: string, at: number): boolean =>
    at < starts.length && parts.some((other, i) => other.startsWith(start) && (other !== start || i > at));
  return parts.filter((part, at) => part && !isRepeated(part, at)).join("\n\n");
}

/** What the last attempt said, if the model was asked again and answered. */
export function answerIn(reply: string): string | undefined {
  const pieces = reply.split(NOTICE_LINE);
  return hasRetryNotice(pieces.at(-2)) ? pieces.at(-1)?.trim() : undefined;
}
