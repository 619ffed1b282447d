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
}

export interface FaultEvent {
  event: "fault";
  /** The part of the guard that failed, and stood aside. */
  part: string;
  cause: string;
}

export type AuditEvent = LoopEvent | RecoveryEvent | SilenceEvent | CapEvent | StuckEvent | FaultEvent | HostEvent;

export type AuditEntry = AuditEvent & { version: 1; time: string; pid: number };
