// Makes a later attempt part of the reply that the gateway has. Its first text joins the earlier text, in that block's
// place: the gateway takes another place for another message, and then fails a caller that it has streamed the text to.
import { type Json, listOf } from "../../json/json.ts";

/** What stands of the earlier attempts: their last text, and the blocks before it. */
export interface Earlier {
  blocks: Json[];
  text: string;
}

const firstTextIn = (message: Json): number => listOf(message?.content).findIndex((block) => block?.type === "text");

export function splicedMessage(earlier: Earlier, message: Json): Json {
  const [blocks, first] = [listOf(message.content), firstTextIn(message)];
  const joined = { type: "text", ...blocks[first], text: earlier.text + (blocks[first]?.text ?? "") };
  return { ...message, content: [...earlier.blocks, joined, ...blocks.filter((_, index) => index !== first)] };
}

/** `latest` is the attempt's message so far, which not every event carries. Returns nothing for one with no place. */
export function splicedEvent(earlier: Earlier, event: Json, latest: Json): Json {
  const { type, contentIndex, partial } = event;
  if (type === "done") return { ...event, message: splicedMessage(earlier, event.message) };
  if (type === "error") return { ...event, error: splicedMessage(earlier, event.error) };
  const first = firstTextIn(latest);
  const isJoined = contentIndex === first;
  if (isJoined && type === "text_start") return undefined;
  const place = isJoined ? 0 : contentIndex + Number(first < 0 || contentIndex < first);
  return {
    ...event,
    contentIndex: earlier.blocks.length + place,
    ...(partial && { partial: splicedMessage(earlier, partial) }),
    ...(isJoined && type === "text_end" && { content: earlier.text + event.content }),
  };
}
