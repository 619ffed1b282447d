// A reply that was cut, as a person should read it.

import { beforeLoop } from "../detect/collapse.ts";
import { trackMarkup } from "./markup.ts";
import { hasRetryNotice, NOTICE_LINE } from "./notice.ts";

/** The healthy start and the answer. A notice stays only where no answer came, or where it is not `isOwn`, but quoted. */
export function tidied(reply: string, isOwn: (notice: string) => boolean): string {
  const parts: string[] = [];
  let since = "";
  // Notices are at the odd places.
  reply.split(NOTICE_LINE).forEach((piece, place) => {
    if (place % 2 === 0 || !isOwn(piece)) {
      since += piece;
      return;
    }
    const markup = trackMarkup();
    const start = beforeLoop(since.trimEnd()).replace(/^\n+/, "").trimEnd();
    markup.add(start);
    // A second attempt often begins as the first did.
    if (!parts.some((earlier) => earlier.includes(start))) parts.push(start + markup.end().closers);
    if (!hasRetryNotice(piece)) parts.push(piece);
    since = "";
  });
  return parts.length === 0 ? reply : [...parts, since.replace(/^\n+/, "")].filter(Boolean).join("\n\n");
}
