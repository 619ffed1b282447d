import type { Json } from "../json/json.ts";
import type { CallProgress, OnDelta, TextChannel } from "../turn/delta.ts";
import type { TokenUsage } from "../turn/usage.ts";
import type { ToolFormat } from "./tools.ts";

/** What closes an OpenAI stream in place of an event. */
export const DONE = "[DONE]";

/** Fewer tokens than this are a probe, and no call that ran away. */
export const RUNAWAY_TOKENS = 256;

/**
 * Reads and writes the events of one reply, over all its attempts. The reply's input is that of its last attempt,
 * since the gateway takes it for the size of the context.
 */
export interface Codec {
  /** Takes each event as it arrives. */
  read(event: Json, onDelta: OnDelta): CallProgress;
  /** Takes each event that went on to the client. The ones that the methods below return count as sent. */
  sent(event: Json): void;
  /** Events that add text to the reply. */
  say(channel: TextChannel, text: string): Json[];
  /** Events that end the reply as the provider would. */
  end(): Json[];
  /** Events that make way for another attempt. */
  resume(): Json[];
  /** An event of a later attempt as part of this reply: itself if it fits as it is, nothing if it has no place. */
  splice(event: Json): Json | undefined;
  /** What the provider has reported of this attempt's tokens. */
  usage(): Json;
  /** Set once the attempt has spent all its tokens, on a server that may keep a call to itself until it is whole. */
  isAtLimit?: boolean;
  /** Set once the server has sent `reasoning_content`, and so is known to take it. */
  hasReasoningContent?: boolean;
  /** Set when the reply has outgrown what is kept to close it with. */
  isTooLong?: boolean;
  /** Set when a call that was taken for whole, and so went to the client, goes on after all. */
  hasHalfCall?: boolean;
}

/** All that is known about one provider's protocol. */
export interface Dialect {
  name: string;
  /** The path of its streaming requests. */
  path: RegExp;
  /** Whether its frames have an `event:` line that repeats the event's type. */
  namesEvents?: boolean;
  /** Set where its frames are lines of JSON, and not server-sent events. */
  sendsLines?: boolean;
  /** Set where a notice must be text to survive in the history. */
  noticeChannel?: TextChannel;
  recognizes(event: Json): boolean;
  /** Whether an event ends the reply well, or badly. */
  outcome(event: Json): "finished" | "failed" | undefined;
  openReply(): Codec;
  /** Takes what a codec's `usage` returns. */
  usageOf(reported: Json): TokenUsage | undefined;
  /** For a reply that no provider writes: the first event of its stream, or all of it where none was asked for. */
  opening(id: string, model: string, body: Json): Json;
  wholeReply(id: string, model: string, text: string): Json;
  tools: ToolFormat;

  /** The text of each of the user's messages, and "" for each other message. */
  userTextsOf(body: Json): string[];
  /** Turns a request into the one that follows a cut. False if this request can't be asked twice. */
  askAgain(body: Json, cut: Codec): boolean;
  /** The object that has a request's `temperature`, where that is not the body itself. */
  samplingOf?(body: Json): Json;
  /** Whether a request asks for a stream, and for a reply that is one JSON document. */
  asksStream(body: Json, url: URL): boolean;
  asksJson(body: Json): boolean;
  /** Takes the loops out of replies that the guard cut. True if that changed the request. */
  collapseHistory(body: Json): boolean;
}
