// The pieces of a streamed reply, in no provider's form.
import type { Channel } from "../detect/verdict.ts";

/** `part` tells apart the calls or choices that share a channel. `tool` names the tool whose arguments these are. */
export type OnDelta = (channel: Channel, text: string, part?: number, tool?: string) => void;

export type TextChannel = Exclude<Channel, "tool-args">;

export interface TextDelta {
  channel: TextChannel;
  text: string;
}

/** What a frame does to tool calls: it leaves one half written, completes all that were, or has none. */
export type CallProgress = "open" | "complete" | undefined;
