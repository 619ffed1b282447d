// A request to a model in no provider's form, and the passes that it goes through before it is sent.
import type { Dialect } from "../dialect/dialect.ts";
import type { OfferedTool, Step } from "../dialect/tools.ts";
import type { Json } from "../json.ts";
import type { Work } from "../work.ts";

export interface ModelRequest {
  dialect: Dialect;
  url: URL;
  model?: string;
  /** The parsed body. */
  body: Json;
}

/** Each method reads the request as the earlier passes have left it. */
export interface Conversation {
  request: ModelRequest;
  /** A quick test for plain words in the request as it came. */
  mentions(words: string): boolean;
  steps(): Step[];
  offered(): OfferedTool[];
  /** Its reply must be one JSON document, so it can have no ending. */
  isStructured?: boolean;
  /** Set by a pass that ends the run. The transport gives these words as the reply, and sends nothing. */
  ending?: string;
}

/** Edits a conversation, and returns whether it did. */
export type Pass = (conversation: Conversation) => boolean | Work<boolean>;

export function conversationOf(request: ModelRequest, text: string): Conversation {
  const { dialect, body } = request;
  const mentions = (words: string): boolean => text.includes(words);
  return { request, mentions, steps: () => dialect.tools.steps(body), offered: () => dialect.tools.offered(body) };
}

/** A pass that fails leaves the others' edits. */
export function* runPasses(
  passes: Pass[],
  conversation: Conversation,
  onFault: (error: unknown) => void,
): Work<boolean> {
  let isEdited = false;
  for (const pass of passes) {
    try {
      const outcome = pass(conversation);
      if (typeof outcome === "boolean" ? outcome : yield* outcome) isEdited = true;
    } catch (error) {
      onFault(error);
    }
  }
  return isEdited;
}
