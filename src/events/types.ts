// What the audit log can say. Sizes, rules and names only: never prompts, output or keys.
import type { Channel } from "../detect/verdict.ts";
import type { WatchEvent } from "../store/watch-events.ts";

export interface LoopEvent {
  event: "loop";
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
  /** Where the text is kept. */
  file?: string;
}

/** The attempt after a cut ended well. */
export interface RecoveryEvent {
  event: "recovered";
  model?: string;
}

/** One for each command or result, however many later requests carry it. */
export interface CapEvent {
  event: "cap";
  outcome: "observed" | "cut";
  /** A result may be cut at both. The request tier then counts only what it took beyond the process tier. */
  tier: "process" | "request";
  tool: string;
  /** What came to this tier, and how much less went on. */
  bytes: number;
  keptOutBytes: number;
}

export interface FaultEvent {
  event: "fault";
  /** The part of the guard that failed, and stood aside. */
  part: string;
  cause: string;
}

export type AuditEvent = LoopEvent | RecoveryEvent | CapEvent | FaultEvent | WatchEvent;

export type AuditEntry = AuditEvent & { version: 1; time: string; pid: number };
