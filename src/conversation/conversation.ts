// A request to a model in no provider's form, and the passes that it goes through before it is sent.
import type { Dialect } from "../dialect/dialect.ts";
import type { OfferedTool, Step, ToolCall } from "../dialect/tools.ts";
import type { Json } from "../json/json.ts";
import { CUT_NOTICE_START } from "../reply/notice.ts";
import type { Work } from "../util/work.ts";

/** Which model is asked. `provider` is the gateway's name for it, where a transport knows that. */
export interface ModelTarget {
  url: URL;
  model?: string;
  provider?: string;
}

export interface ModelRequest extends ModelTarget {
  dialect: Dialect;
  /** The parsed body. */
  body: Json;
}

/** Each method reads the request as the earlier passes have left it. */
export interface Conversation {
  /** It has a body only on its way through fetch. */
  request: ModelRequest | ModelTarget;
  /** Takes the loops out of replies that the guard cut. True if that changed it. */
  collapse(): boolean;
  steps(): Step[];
  offered(): OfferedTool[];
  /** Its reply must be one JSON document, so it can have no ending. */
  isStructured?: boolean;
  /** Set by a pass that ends the run. The transport gives these words as the reply, and sends nothing. */
  ending?: string;
  /** The provider keeps it, so the next request may have only what is new. */
  isKept?: boolean;
  /** Set by a pass that needs the calls of the response. */
  onCall?(call: ToolCall): void;
}

/** Edits a conversation, and returns whether it did. */
export type Pass = (conversation: Conversation) => boolean | Work<boolean>;

export function conversationOf(request: ModelRequest, text: string): Conversation & { request: ModelRequest } {
  const { dialect, body } = request;
  const collapse = (): boolean => text.includes(CUT_NOTICE_START) && dialect.collapseHistory(body);
  return { request, collapse, steps: () => dialect.tools.steps(body), offered: () => dialect.tools.offered(body) };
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
