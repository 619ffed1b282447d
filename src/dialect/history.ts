import { collapseRepeats } from "../detect/collapse.ts";
import type { Json } from "../json/json.ts";
import { hasNotice, NOTICE_LINE } from "../turn/notice.ts";

/** A place in a request that holds an assistant's text. */
export interface Slot {
  owner: Json;
  key: string;
}

export const slotsAt = (owners: Json[], key: string): Slot[] =>
  owners.filter((owner) => typeof owner?.[key] === "string").map((owner) => ({ owner, key }));

/** A message's `content`, which is one string or a list of parts. */
export const contentSlots = (message: Json): Slot[] =>
  Array.isArray(message.content) ? slotsAt(message.content, "text") : slotsAt([message], "content");

/** Given the texts of one reply in order, collapses all that stands before its last notice. Returns what changed. */
export function collapseCutReply(slots: Slot[]): Slot[] {
  const last = slots.findLastIndex(({ owner, key }) => hasNotice(owner[key]));
  return slots.slice(0, last + 1).filter(({ owner, key }, index) => {
    const before: string = owner[key];
    // Notices are at the odd places.
    const pieces = before.split(NOTICE_LINE);
    const isAnswer = (place: number): boolean => index === last && place === pieces.length - 1;
    owner[key] = pieces
      .map((piece, place) => {
        if (place % 2 === 1 || isAnswer(place)) return piece;
        const words = piece.trimEnd();
        return collapseRepeats(words).trimEnd() + piece.slice(words.length).slice(-2);
      })
      .join("");
    return owner[key] !== before;
  });
}

/** Applies `edit` to every message of one role, and says whether it changed any. */
export const editEach = (messages: Json[], role: string, edit: (message: Json) => Slot[]): boolean =>
  messages.filter((message) => message?.role === role).flatMap(edit).length > 0;
