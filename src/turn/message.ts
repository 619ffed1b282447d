// The entries of a conversation, in no provider's form.
import type { Json } from "../json/json.ts";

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
  /** How long its call took, where a harness says so. */
  durationMs?: number;
  /** Changes the text in the request. Missing where the request is not the guard's to edit. */
  replace?(text: string): void;
}

/** The model's messages have `calls`, even if the list is empty. */
export interface Message {
  calls?: ToolCall[];
  results?: ToolResult[];
  /** It has something in the user's name, after any results. That may be the person's, or the gateway's. */
  isUser?: boolean;
  /** The words of a user's message, or of a reply without calls. */
  text?: string;
  /** It has thinking that any change to the messages before it would void. */
  isSigned?: boolean;
}

/** A tool that the model may call. Both parts are the request's own objects, so a change to them is sent. */
export interface OfferedTool {
  /** Has its `name`, `description` and `strict`. */
  definition: Json;
  schema: Json;
}
