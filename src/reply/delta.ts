// What a transport tells a reply, whatever carries it.
import type { Channel } from "../detect/verdict.ts";

/** Takes a delta. `part` tells apart the calls or choices that share a channel. */
export type Hear = (channel: Channel, text: string, part?: number) => void;

export type Prose = Exclude<Channel, "tool-args">;

/** What a frame does to a tool call: leaves one half written, or completes all that were. */
export type CallStep = "open" | "complete" | undefined;
