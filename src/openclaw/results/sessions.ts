// Results of `sessions_history` and `sessions_list` keep their newest entries.
import type { Json } from "../../json/json.ts";
import { usualEntries } from "../../settings/cap-limits.ts";
import { fitValue, parseDocument, withNotice } from "../../truncate/json.ts";
import { NOTICE_PLACEHOLDER } from "../../truncate/json-fit.ts";
import { type Cutting, fitFor, passes, type Shape } from "./shape.ts";
import { jsonOrText } from "./text.ts";

/** The payload's fields that change when it keeps only `count` of its entries. */
type Narrow = (payload: Json, count: number, args: Json) => Json;

/** Messages run from old to new. A call may ask for those around one of them. */
const narrowHistory: Narrow = ({ messages, offset, totalMessages }, count, { messageId }) => {
  const anchor = messageId ? messages.findIndex((message: Json) => message?.__openclaw?.id === messageId) : -1;
  const end = anchor < 0 ? messages.length : Math.min(messages.length, Math.max(count, anchor + Math.ceil(count / 2)));
  const kept = messages.slice(end - count, end);
  // An offset counts the transcript's positions from its end, with the tools' messages that the result leaves out.
  const position = kept.map((message: Json) => message?.__openclaw?.seq).find(Number.isInteger);
  const nextOffset = Math.max(offset + 1, totalMessages - position + 1) || undefined;
  const paging = typeof offset === "number" && { hasMore: true, nextOffset };
  return { messages: kept, truncated: true, ...paging };
};

const narrowList: Narrow = ({ sessions, hasMore }, count, { offset }) => {
  const newest = new Set(
    sessions.toSorted((a: Json, b: Json) => (b?.updatedAt ?? 0) - (a?.updatedAt ?? 0)).slice(0, count),
  );
  // An offset leads on only from the top of the list, where pinned sessions may stand.
  const isTop = sessions.slice(0, count).every((session: Json) => newest.has(session));
  const nextOffset = isTop ? (Number(offset) || 0) + count : undefined;
  const paging = hasMore !== undefined && { hasMore: true, nextOffset };
  return { count, sessions: sessions.filter((session: Json) => newest.has(session)).slice(0, count), ...paging };
};

function entriesWanted(text: string, cutting: Cutting): number {
  const { args, settings } = cutting;
  const asked = Math.floor(Number(args?.safeLimit));
  if (asked >= 1) return Math.min(asked, settings.sessions.maxEntries);
  const isFree = settings.preset === "balanced" && settings.sessions.entries === undefined;
  return isFree && passes(text, cutting) ? Number.POSITIVE_INFINITY : usualEntries(settings);
}

const newestOf =
  (key: string, narrow: Narrow): Shape =>
  (text, cutting) => {
    const payload = parseDocument(text);
    const total = payload?.[key]?.length;
    if (!Array.isArray(payload?.[key]) || total === 0) return jsonOrText(text, cutting);
    const wanted = entriesWanted(text, cutting);
    if (total <= wanted && passes(text, cutting)) return text;
    for (let count = Math.min(total, wanted); count > 0; count = Math.floor(count * 0.8)) {
      const { maxEntries } = cutting.settings.sessions;
      const more =
        count === wanted && count < maxEntries ? `Pass safeLimit (up to ${maxEntries}) for more.` : "No more fit.";
      const notice = `${NOTICE_PLACEHOLDER} Showing the newest ${count} of ${total}. ${more}`;
      const value = count < total ? { ...payload, ...narrow(payload, count, cutting.args ?? {}), notice } : payload;
      const fitted = fitValue(value, { ...fitFor(cutting), spared: key });
      if (fitted) return withNotice(fitted, Buffer.byteLength(text), () => cutting.keep(text));
    }
    return jsonOrText(text, cutting);
  };

export const sessionsHistory = newestOf("messages", narrowHistory);
export const sessionsList = newestOf("sessions", narrowList);
