// What the dialects share in reading the tools, calls and results of a request.
import { isObject, type Json, listOf } from "../json/json.ts";
import type { Message, OfferedTool, ToolCall, ToolResult } from "../turn/message.ts";
import { textIn } from "./messages.ts";

/** Where one provider's requests have their tools, calls and results. */
export interface ToolFormat {
  messages(body: Json): Message[];
  offered(body: Json): OfferedTool[];
  /** Whether the provider keeps a request, so that the next may leave out what this one has. */
  keeps?(body: Json): boolean;
  /** The whole call that an event carries, for a provider that keeps calls out of later requests. */
  callIn?(event: Json): ToolCall | undefined;
}

export const assistantMessage = (calls: ToolCall[], content: Json): Message =>
  calls.length > 0 ? { calls } : { calls, text: textIn(content) };

export const userMessage = (content: Json): Message => ({ isUser: true, text: textIn(content) });

/** The result in `owner[key]`, which is one string or a list of parts. */
export function resultAt(
  owner: Json,
  key: string,
  { id, name, isError, hasImage }: Omit<ToolResult, "text" | "replace">,
): ToolResult[] {
  const content = owner[key];
  if (typeof content === "string") {
    return [
      {
        id,
        name,
        isError,
        hasImage,
        text: content,
        replace(text) {
          owner[key] = this.text = text;
        },
      },
    ];
  }
  const texts: Json[] = listOf(content).filter((part) => typeof part?.text === "string");
  // The last part stays, since a cache mark would be on that one.
  const last = texts.at(-1);
  if (!last) return [];
  return [
    {
      id,
      name,
      isError,
      hasImage: texts.length < content.length,
      text: texts.map((part) => part.text).join("\n"),
      replace(text) {
        last.text = this.text = text;
        owner[key] = content.filter((part: Json) => part === last || typeof part?.text !== "string");
      },
    },
  ];
}

/** As `flatMap`, which for each message of a request would take half as long as parsing it. */
export function resultsIn(answers: Json[], resultOf: (answer: Json) => ToolResult[]): ToolResult[] {
  const results: ToolResult[] = [];
  for (const answer of answers) results.push(...resultOf(answer));
  return results;
}

export const offeredIn = (definitions: Json[], schemaOf: (definition: Json) => Json): OfferedTool[] =>
  definitions.filter(isObject).map((definition) => ({ definition, schema: schemaOf(definition) }));
