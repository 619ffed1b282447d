import type { Channel } from "../detect/verdict.ts";

export interface LoopEvent {
  event: "loop";
  id: string;
  /** Nothing was changed; the model was asked again; the reply was closed after a notice; or it ended in an error. */
  outcome: "observed" | "retried" | "ended" | "failed";
  model?: string;
  dialect: string;
  /** Counts from 1 within one stream. */
  attempt: number;
  channel: Channel;
  signal: string;
  /** Characters of the channel before the loop began, and when the verdict came. */
  onset: number;
  chars: number;
  ratio: number;
  /** What the prompt and the attempt had multiplied every leash by. */
  leash: number;
  /** What the provider had reported of this attempt's tokens, in its own form. The reply reports only its last attempt's. */
  usage?: unknown;
  /** Where the text is kept. */
  file?: string;
}

/** The attempt after a cut ended well. */
export interface RecoveryEvent {
  event: "recovered";
  model?: string;
}

/** The provider has sent nothing for long. A first attempt is only reported, and a later one is given up. */
export interface SilenceEvent {
  event: "silence";
  model?: string;
  attempt: number;
  seconds: number;
}
