import type { Caller } from "../openclaw/caller.ts";
import type { LoopEvent, RecoveryEvent, SilenceEvent } from "../reply/events.ts";
import type { HostEvent } from "./host.ts";
import type { StuckEvent } from "./stuck.ts";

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
  /** The file that has the whole, and the command, redacted. */
  log?: string;
  command?: string;
}

export interface FaultEvent {
  event: "fault";
  /** The part of the guard that failed, and stood aside. */
  part: string;
  cause: string;
}

/** What `alert test` sends. It is never in the log. */
export interface TestEvent {
  event: "test";
}

export type AuditEvent =
  TestEvent | LoopEvent | RecoveryEvent | SilenceEvent | CapEvent | StuckEvent | FaultEvent | HostEvent;

/** Entries of 0.1.0 have no id. */
export type AuditEntry = AuditEvent & Caller & { version: 1; id?: string; time: string; pid: number };
