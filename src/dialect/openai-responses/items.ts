// The client's view of a response's output. Closing frames repeat each item's whole text, so all of it is kept.
import type { Json } from "../../json/json.ts";
import type { TextChannel } from "../../turn/delta.ts";
import { createTextBuffer, type TextBuffer } from "../../util/text-buffer.ts";

/** Some eight times the longest output that a model is allowed. */
const MAX_KEPT_CHARS = 4_000_000;

/** A kind of text part: the events that carry it, and where the item keeps it. */
interface Kind {
  events: string;
  partEvents: string;
  list: "content" | "summary";
  indexKey: string;
  part(text: string): Json;
}

const content = { partEvents: "response.content_part", list: "content", indexKey: "content_index" } as const;
const OUTPUT_TEXT: Kind = {
  ...content,
  events: "response.output_text",
  part: (text) => ({ type: "output_text", text, annotations: [] }),
};
const SUMMARY: Kind = {
  events: "response.reasoning_summary_text",
  partEvents: "response.reasoning_summary_part",
  list: "summary",
  indexKey: "summary_index",
  part: (text) => ({ type: "summary_text", text }),
};
const REASONING: Kind = {
  ...content,
  events: "response.reasoning_text",
  part: (text) => ({ type: "reasoning_text", text }),
};
const REFUSAL: Kind = { ...content, events: "response.refusal", part: (refusal) => ({ type: "refusal", refusal }) };

/** `text` is Azure's name, and `reasoning` that of early gpt-oss servers. */
export const DELTAS = new Map<string, { channel: TextChannel; kind: Kind }>([
  ["response.output_text.delta", { channel: "text", kind: OUTPUT_TEXT }],
  ["response.text.delta", { channel: "text", kind: OUTPUT_TEXT }],
  ["response.refusal.delta", { channel: "text", kind: REFUSAL }],
  ["response.reasoning_summary_text.delta", { channel: "thinking", kind: SUMMARY }],
  ["response.reasoning_text.delta", { channel: "thinking", kind: REASONING }],
  ["response.reasoning.delta", { channel: "thinking", kind: REASONING }],
]);
const PARTS = new Map([OUTPUT_TEXT, SUMMARY, REASONING, REFUSAL].map((kind) => [kind.part("").type, kind]));

interface ItemPart {
  kind: Kind;
  index: number;
  text: TextBuffer;
  isDone?: boolean;
}

interface OpenItem {
  item: Json;
  parts: ItemPart[];
}

export interface Items {
  /** Every item by its index: whole once it is done. */
  all: Json[];
  isTooLong(): boolean;
  sent(event: Json): void;
  /** These two return events, which the caller sends. */
  say(channel: TextChannel, text: string, id: string): Json[];
  close(): Json[];
}

export function trackItems(): Items {
  const all: Json[] = [];
  const open = new Map<number, OpenItem>();
  let chars = 0;

  function partOf(event: Json, kind: Kind): ItemPart | undefined {
    const parts = open.get(event.output_index ?? all.length - 1)?.parts;
    const index = event[kind.indexKey] ?? 0;
    const known = parts?.findLast((part) => part.index === index && part.kind.list === kind.list);
    if (!known) parts?.push({ kind, index, text: createTextBuffer(MAX_KEPT_CHARS) });
    return known ?? parts?.at(-1);
  }

  function sent(event: Json): void {
    const delta = DELTAS.get(event.type);
    if (delta && typeof event.delta === "string") {
      chars += event.delta.length;
      if (chars <= MAX_KEPT_CHARS) partOf(event, delta.kind)?.text.add(event.delta);
    } else if (event.type === "response.output_item.added" || event.type === "response.output_item.done") {
      const isNew = event.type.endsWith("added");
      const index = Math.min(event.output_index ?? all.length - Number(!isNew), all.length);
      if (!isNew) chars += event.item?.arguments?.length ?? 0;
      all[index] = chars <= MAX_KEPT_CHARS ? event.item : undefined;
      if (isNew) open.set(index, { item: event.item ?? {}, parts: [] });
      else open.delete(index);
    } else if (PARTS.has(event.part?.type)) {
      const part = partOf(event, PARTS.get(event.part.type) as Kind);
      if (part) part.isDone = event.type.endsWith("done");
    }
  }

  function closeItem([output_index, { item, parts }]: [number, OpenItem]): Json[] {
    const done = { ...item, status: parts.length > 0 || item.type === "message" ? "completed" : "incomplete" };
    if (item.type === "message") done.content = [];
    for (const { kind } of parts) done[kind.list] = [];
    const events = parts.flatMap(({ kind, index, text, isDone }) => {
      const part = kind.part(text.text());
      done[kind.list].push(part);
      const at = { item_id: item.id, output_index, [kind.indexKey]: index };
      const whole = { type: `${kind.events}.done`, ...at, text: part.text, refusal: part.refusal };
      return isDone ? [] : [whole, { type: `${kind.partEvents}.done`, ...at, part }];
    });
    return [...events, { type: "response.output_item.done", output_index, item: done }];
  }

  const close = (): Json[] => [...open].flatMap(closeItem);

  function say(channel: TextChannel, delta: string, id: string): Json[] {
    const last = open.get(all.length - 1);
    const part = last?.parts.at(-1);
    if (last && part && !part.isDone && DELTAS.get(`${part.kind.events}.delta`)?.channel === channel) {
      const { kind, index } = part;
      const at = { item_id: last.item.id, output_index: all.length - 1, [kind.indexKey]: index };
      return [{ type: `${kind.events}.delta`, ...at, delta }];
    }
    const kind = channel === "text" ? OUTPUT_TEXT : SUMMARY;
    const item =
      channel === "text"
        ? { type: "message", id: `msg_${id}`, role: "assistant", status: "in_progress", content: [] }
        : { type: "reasoning", id: `rs_${id}`, summary: [] };
    const at = { item_id: item.id, output_index: all.length, [kind.indexKey]: 0 };
    return [
      ...close(),
      { type: "response.output_item.added", output_index: all.length, item },
      { type: `${kind.partEvents}.added`, ...at, part: kind.part("") },
      { type: `${kind.events}.delta`, ...at, delta },
    ];
  }

  return { all, isTooLong: () => chars > MAX_KEPT_CHARS, sent, say, close };
}
