import { textIn } from "../../dialect/messages.ts";
import { type Json, listOf } from "../../json/json.ts";

export const showsImage = (parts: Json): boolean => listOf(parts).some((part) => /image/i.test(part?.type));

/** A result's text, or its JSON if any part of it is not text. */
export function resultText(content: Json): string {
  const isText = Array.isArray(content)
    ? content.every((part) => typeof part?.text === "string")
    : typeof content === "string";
  return isText ? textIn(content) : JSON.stringify(content ?? "");
}
