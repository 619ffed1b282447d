import { type Json, listOf } from "../../json/json.ts";
import { hasNotice } from "../../turn/notice.ts";
import { collapseCutReply, contentSlots, type Slot, slotsAt } from "../history.ts";
import { CLIENT_CALL } from "./codec.ts";

const isModels = (item: Json): boolean =>
  item?.role === "assistant" || item?.type === "reasoning" || /_call$/.test(item?.type);

const slotsOf = (item: Json): Slot[] =>
  item.type === "reasoning" ? slotsAt([...listOf(item.summary), ...listOf(item.content)], "text") : contentSlots(item);

/**
 * The server never stored an aborted response, and refuses both its ids and reasoning that lacks the item after it.
 * So what was cut goes back as plain text, without either. The server's own calls need their ids, and stay behind.
 */
function withoutAbortedItems(items: Json[]): Json[] | undefined {
  const notice = items.findLastIndex((item) => slotsOf(item).some(({ owner, key }) => hasNotice(owner[key])));
  if (notice < 0) return undefined;
  const cut = items.slice(0, notice + 1);
  const plain = cut
    .filter((item) => item.role === "assistant" || CLIENT_CALL.test(item.type))
    .map(({ id: _, ...item }) => item);
  collapseCutReply(plain.flatMap(slotsOf));
  return [...plain, ...items.slice(cut.length)];
}

export function collapseHistory(body: Json): boolean {
  // A reply is a run of items.
  const runs: Json[][] = [];
  for (const item of listOf(body.input)) {
    if (isModels(item) && isModels(runs.at(-1)?.[0])) runs.at(-1)?.push(item);
    else runs.push([item]);
  }
  const edited = runs.map((run) => (isModels(run[0]) ? withoutAbortedItems(run) : undefined));
  if (!edited.some(Boolean)) return false;
  body.input = runs.flatMap((run, i) => edited[i] ?? run);
  return true;
}
