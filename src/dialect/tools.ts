// Tools as they appear in a request, in no provider's form.
import { isObject, type Json, listOf } from "../json/json.ts";
import { textIn } from "./turns.ts";

export interface ToolCall {
  id?: string;
  name?: string;
  /** An object, or its JSON text. */
  args: Json;
}

export interface ToolResult {
  id?: string;
  name?: string;
  /** All its text. Images and other parts are not in it, and stay as they are. */
  text: string;
  /** Set only where the protocol has a flag for it. */
  isError?: boolean;
  /** It also has an image, or something else that is no text. */
  hasImage?: boolean;
  replace(text: string): void;
}

/** One entry of a conversation. The model's have `calls`, even if none. */
export interface Step {
  calls?: ToolCall[];
  results?: ToolResult[];
  /** It has something in the user's name, after any results. That may be the person's, or the gateway's. */
  isUser?: boolean;
  /** The words of such a step, or of a reply without calls. */
  text?: string;
  /** It has thinking that any change to the steps before it would void. */
  isSigned?: boolean;
}

/** A tool that the model may call. Both parts are the request's own objects. */
export interface OfferedTool {
  /** Has its `name`, `description` and `strict`. */
  definition: Json;
  schema: Json;
}

/** Where one provider's requests have their tools, calls and results. */
export interface ToolTraffic {
  steps(body: Json): Step[];
  offered(body: Json): OfferedTool[];
  /** Whether the provider keeps a request, so that the next may leave out what this one has. */
  keeps?(body: Json): boolean;
  /** The whole call that an event carries, for a provider that keeps calls out of later requests. */
  callIn?(event: Json): ToolCall | undefined;
}

export const replyStep = (calls: ToolCall[], content: Json): Step =>
  calls.length > 0 ? { calls } : { calls, text: textIn(content) };

export const userStep = (content: Json): Step => ({ isUser: true, text: textIn(content) });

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
          owner[key] = text;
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
        last.text = text;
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
