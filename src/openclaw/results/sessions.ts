// Results of `sessions_history` and `sessions_list` keep their newest entries.
import type { Json } from "../../json.ts";
import { fitJson, NOTICE_PLACE, parseDocument, withNotice } from "../../truncate/json.ts";
import { type Cutting, fitFor, fits, type Shape } from "./shape.ts";
import { jsonOrText } from "./text.ts";

/** The payload's fields that change when it keeps only `count` of its entries. */
type Narrow = (payload: Json, count: number, args: Json) => Json;

/** Messages run from old to new. A call may ask for those around one of them. */
const narrowHistory: Narrow = ({ messages, offset }, count, { messageId }) => {
  const anchor = messageId ? messages.findIndex((message: Json) => message?.__openclaw?.id === messageId) : -1;
  const end = anchor < 0 ? messages.length : Math.min(messages.length, Math.max(count, anchor + Math.ceil(count / 2)));
  const paging = typeof offset === "number" && { hasMore: true, nextOffset: offset + count };
  return { messages: messages.slice(end - count, end), truncated: true, ...paging };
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

function entriesWanted({ args, settings: { sessions } }: Cutting): number {
  const asked = Math.floor(Number(args?.safeLimit));
  return asked >= 1 ? Math.min(asked, sessions.maxEntries) : sessions.entries;
}

const newestOf =
  (key: string, narrow: Narrow): Shape =>
  (text, cutting) => {
    const payload = parseDocument(text);
    const total = payload?.[key]?.length;
    if (!Array.isArray(payload?.[key]) || total === 0) return jsonOrText(text, cutting);
    const wanted = entriesWanted(cutting);
    if (total <= wanted && fits(text, cutting)) return text;
    for (let count = Math.min(total, wanted); count > 0; count = Math.floor(count * 0.8)) {
      const { maxEntries } = cutting.settings.sessions;
      const more =
        count === wanted && count < maxEntries ? `Pass safeLimit (up to ${maxEntries}) for more.` : "No more fit.";
      const notice = `${NOTICE_PLACE} Showing the newest ${count} of ${total}. ${more}`;
      const value = count < total ? { ...payload, ...narrow(payload, count, cutting.args ?? {}), notice } : payload;
      const fitted = fitJson(value, { ...fitFor(cutting), spared: value[key], hasPlace: count < total });
      if (fitted) return withNotice(fitted, Buffer.byteLength(text), () => cutting.keep(text));
    }
    return jsonOrText(text, cutting);
  };

export const sessionsHistory = newestOf("messages", narrowHistory);
export const sessionsList = newestOf("sessions", narrowList);
