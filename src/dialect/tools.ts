// Tools as they appear in a request, in no provider's form.
import { isObject, type Json } from "../json.ts";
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
  { id, name, isError }: Omit<ToolResult, "text" | "replace">,
): ToolResult[] {
  const content = owner[key];
  if (typeof content === "string")
    return [{ id, name, isError, text: content, replace: (text) => (owner[key] = text) }];
  const texts: Json[] = Array.isArray(content) ? content.filter((part) => typeof part?.text === "string") : [];
  // The last part stays, since a cache mark would be on that one.
  const last = texts.at(-1);
  const replace = (text: string): void => {
    last.text = text;
    owner[key] = content.filter((part: Json) => part === last || typeof part?.text !== "string");
  };
  return last ? [{ id, name, isError, text: texts.map((part) => part.text).join("\n"), replace }] : [];
}

export const offeredIn = (definitions: Json[], schemaOf: (definition: Json) => Json): OfferedTool[] =>
  definitions.filter(isObject).map((definition) => ({ definition, schema: schemaOf(definition) }));
