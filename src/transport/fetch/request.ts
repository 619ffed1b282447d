// A fetch call as a request to a model, on its way through the layers.

import { randomUUID } from "node:crypto";
import type { Dialect } from "../../dialect/dialect.ts";
import type { Json } from "../../json/json.ts";
import { withMessage } from "../../openclaw/caller.ts";
import { asksForSummary } from "../../openclaw/turns.ts";
import { type Guard, hold } from "../../turn/guard.ts";
import type { EditableRequest, Judge } from "../../turn/layer.ts";
import type { OfferedTool, ToolCall } from "../../turn/message.ts";
import { CUT_NOTICE_START } from "../../turn/notice.ts";
import { latestMessage, latestPrompt } from "../../turn/prompt.ts";
import { type Step, turnsOf } from "../../turn/steps.ts";
import type { ModelTarget, Turn } from "../../turn/turn.ts";
import { charsOf } from "../../turn/usage.ts";
import { inSlices } from "../../util/work.ts";
import { ABILITIES } from "../abilities.ts";
import type { OuterRequest } from "../outer.ts";
import {
  type FetchCall,
  isSigned,
  isSubscribed,
  modelOf,
  parseBody,
  signalOf,
  textOf,
  urlOf,
  withBody,
} from "./call.ts";
import { ownResponse } from "./ending.ts";
import type { Format } from "./frames.ts";
import type { KeptReplies } from "./kept-replies.ts";

export interface ModelRequest extends ModelTarget {
  dialect: Dialect;
  /** The parsed body. */
  body: Json;
}

export class HttpRequest implements EditableRequest {
  /** Set where the request has only what is new, and the provider keeps the rest. */
  keptTurnId: string | undefined;
  private assembled: Step[][] | undefined;

  /** `text` is what the body was parsed from. */
  constructor(
    readonly http: ModelRequest,
    private readonly text: string,
    private readonly kept?: KeptReplies,
    private readonly session?: string,
  ) {}

  turns(): Step[][] {
    if (this.assembled) return this.assembled;
    const messages = this.http.dialect.tools.messages(this.http.body);
    const { calls, index, turnId } = this.kept?.before(messages, this.session) ?? {};
    this.keptTurnId = turnId;
    this.assembled = turnsOf(calls ? [{ calls }, ...messages] : messages, index);
    return this.assembled;
  }

  offered(): OfferedTool[] {
    return this.http.dialect.tools.offered(this.http.body);
  }

  collapseLoops(): boolean {
    const isChanged = this.text.includes(CUT_NOTICE_START) && this.http.dialect.collapseHistory(this.http.body);
    if (isChanged) this.assembled = undefined;
    return isChanged;
  }
}

/** A request as it goes out, and what is known of it. */
export interface SentRequest {
  call: FetchCall;
  turn: Turn;
  /** The kind of stream that it asks for. */
  format?: Format;
  offersTools?: boolean;
  /** Set where a layer has ended the turn. The request is then not sent. */
  answer?: Response;
  /** Set where the provider keeps the reply, so that the next request may leave its calls out. */
  keepCall?(call: ToolCall): void;
  /** These two are set as it is sent. */
  judge?: Judge;
  startedAt?: number;
}

/** The turn of a call that no outer transport has seen. Until its steps are known, it has no id. */
export function turnOf(guard: Guard, call: FetchCall, text = textOf(call), body = parseBody(text)): Turn {
  const target = { url: urlOf(call), model: modelOf(call, body) };
  return { id: "", ...guard.findOrigin(text), target, prompt: "", can: ABILITIES.fetch };
}

/** Lets the layers decide on a call at a dialect's address, and edit it. */
export async function prepare(
  guard: Guard,
  kept: KeptReplies,
  call: FetchCall,
  dialect: Dialect,
  outer: OuterRequest | undefined,
): Promise<SentRequest> {
  const text = textOf(call);
  const body = parseBody(text);
  const turn = outer?.turn ?? turnOf(guard, call, text, body);
  const [url, model] = [urlOf(call), modelOf(call, body)];
  if (!text || !body) return { call, turn };

  const { session } = turn.caller;
  const request = new HttpRequest({ dialect, url, model, body }, text, kept, session);
  const format = dialect.asksStream(body, url) ? (dialect.sendsLines ? "ndjson" : "sse") : undefined;
  const mayEdit = model !== undefined && !isSigned(call);
  const steps = (): Step[] => request.turns().at(-1) ?? [];
  turn.isStructured = dialect.asksJson(body);
  turn.target.isSubscription ||= isSubscribed(call);
  if (!outer) {
    const texts = dialect.userTextsOf(body);
    Object.assign(turn, withMessage(turn, latestMessage(texts)), { prompt: latestPrompt(texts) });
    turn.isCompaction = request.offered().length === 0 && asksForSummary(text);
    turn.requestChars = charsOf(body);
    turn.can = { ...turn.can, editRequest: mayEdit };
  }
  if (!outer && model !== undefined && guard.decides) {
    // Conversations that run at once may have no session, and the same call ids.
    const { id, args } = steps()[0]?.calls[0] ?? { id: randomUUID() };
    turn.id = request.keptTurnId ?? `${session} ${request.turns().length} ${id} ${JSON.stringify(args)?.slice(0, 200)}`;
    const { ending, ...decision } = await inSlices(guard.beforeRequest(turn, steps()));
    if (ending) return { call, turn, answer: ownResponse(dialect, model, body, format, ending) };
    await hold(decision, signalOf(call));
  }

  const isEdited = mayEdit && (await inSlices(guard.editRequest(turn, outer?.isEdited ? onlyLoops(request) : request)));
  const edited = isEdited ? guard.failOpen(() => withBody(call, text, body)) : undefined;
  const isKept = guard.decides && dialect.tools.keeps?.(body);
  const keepCall = isKept ? keeperOf(kept, turn, (steps().at(-1)?.index ?? -1) + 1) : undefined;
  return { call: edited ?? call, turn, format, offersTools: request.offered().length > 0, keepCall };
}

/** An outer transport can't mend a cut reply as each provider needs it, so that much is left to do. */
const onlyLoops = (request: HttpRequest): EditableRequest => ({
  turns: () => [],
  offered: () => [],
  collapseLoops: () => request.collapseLoops(),
});

/** Made apart from the request, which it must not keep alive. */
function keeperOf(kept: KeptReplies, turn: Turn, index: number): (call: ToolCall) => void {
  const reply = { turnId: turn.id, index, calls: [] };
  return (call) => {
    // The first step's first call names the turn, as it does in a request that has the whole turn.
    if (index === 0 && reply.calls.length === 0) reply.turnId += ` ${call.id}`;
    kept.add(reply, call, turn.caller.session);
  };
}
