// What the gateway wraps around a tool's own result: the markers of untrusted content, and Tool Search's envelope.
import { type Json, listOf, tryParse } from "../../json/json.ts";
import { mostWhole, NO_SLACK } from "../../truncate/ends.ts";
import { NOTICE_BYTES, truncated } from "../../truncate/notice.ts";
import { unwrapUntrusted } from "../untrusted.ts";
import { type Cutting, MIN_BYTES, passes, type Shape, shrinkTo } from "./shape.ts";
import { jsonOrText } from "./text.ts";

/** Larger `details` are the text over again, as data. */
const MAX_DETAILS_BYTES = 300;
/** The gateway cuts an envelope of untrusted content at 20,000 characters, often inside the result's text. */
const TORN =
  /^\{\s*"tool": ?(\{[^{}]*\}),\s*"result": ?\{\s*"content": ?\[\s*\{\s*"type": ?"text",\s*"text": ?"([^"\\\n]*(?:\\(?:[^u\n]|u\w{4})[^"\\\n]*)*)("?)/;

function readEnvelope(text: string): Json {
  const whole = tryParse(text);
  const torn = whole ? undefined : TORN.exec(text);
  if (!torn) return whole;
  const inner = `${tryParse(`"${torn[2]}"`)}${torn[3] ? "" : "\n[truncated]"}`;
  const result = { content: [{ type: "text", text: inner }], details: torn[3] ? text : undefined };
  return { tool: tryParse(torn[1] ?? ""), result };
}

const isText = (part: Json): boolean => typeof part?.text === "string";

function cutInside(shape: Shape, text: string, cutting: Cutting): string {
  const envelope = readEnvelope(text);
  const parts = listOf(envelope?.result?.content);
  // An image in an envelope is only a long string to the model.
  if (!envelope?.tool || parts.length === 0 || !parts.every(isText)) return jsonOrText(text, cutting);
  const inner = parts.map((part) => part.text).join("\n");
  const first = shape(inner, cutting);
  if (first === inner && passes(text, cutting)) return text;

  const result = { ...envelope.result };
  for (const key of Object.keys(result).filter((name) => name !== "content")) {
    const bytes = Buffer.byteLength(JSON.stringify(result[key]) ?? "");
    if (bytes > MAX_DETAILS_BYTES) result[key] = truncated(bytes, cutting.keep(text));
  }
  const wrap = (bytes: number): string => {
    const content = [
      { type: "text", text: bytes === cutting.bytes ? first : shape(inner, { ...cutting, bytes, slack: NO_SLACK }) },
    ];
    return JSON.stringify({ ...envelope, result: { ...result, content } });
  };
  const most = first === inner ? mostWhole(cutting).bytes : cutting.bytes;
  return shrinkTo(most + NOTICE_BYTES, cutting.bytes, wrap, Buffer.byteLength);
}

/** The shape of a result that came through `tool_call`. */
export const inEnvelope =
  (shape: Shape): Shape =>
  (text, cutting) =>
    cutInside(shape, text, cutting);

/** Cuts inside the markers, where there may be JSON that can stay JSON. */
export const inMarkers =
  (shape: Shape): Shape =>
  (text, cutting) => {
    const [before, content, after] = unwrapUntrusted(text) ?? ["", text, ""];
    const bytes = Math.max(MIN_BYTES, cutting.bytes - Buffer.byteLength(before + after));
    return before + shape(content, { ...cutting, bytes }) + after;
  };
