/** A tool call and what came of it. */
export interface RunCall {
  name?: string;
  /** An object, or its JSON text. */
  args?: unknown;
  /** Its text. Anything else is compared as JSON. */
  result?: unknown;
  isError?: boolean;
}

/** One reply of the model. Its text counts only where it made no call. */
export interface RunStep {
  text?: string;
  calls?: RunCall[];
}

export interface StuckVerdict {
  /** One call, several by turns, calls that differ a little and fail alike, or a reply without calls. */
  kind: "call" | "cycle" | "near-repeat" | "reply";
  /** The calls, each as its name and its arguments, or the reply. Only arguments named like a secret are hidden. */
  repeated: string[];
  /** How often the commonest of them came. */
  times: number;
}
