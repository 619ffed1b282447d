export const CHANNELS = ["text", "thinking", "tool-args"] as const;
export type Channel = (typeof CHANNELS)[number];

export interface Verdict {
  /** The rule that found the loop. */
  signal: string;
  /** Where the loop began, in UTF-16 units of all that was pushed. */
  onset: number;
  /** The text that repeats, or a short sample of it. */
  unit: string;
  /** Raw over deflated size of the latest text. */
  ratio: number;
}

export interface LoopDetector {
  /** Takes the next piece of one channel, and returns a verdict once the stream should be cut. */
  push(text: string): Verdict | undefined;
}

/** One rule of the detector. It fires when its level passes its leash; both are in characters. */
export interface Signal {
  readonly name: string;
  readonly leash: number;
  readonly level: number;
  /** Where the text stopped being new. */
  readonly onset: number;
}
