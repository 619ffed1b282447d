// Holds the requests of a slowed run, and tells the owner if that goes on for long or the run times out.
import { randomBytes } from "node:crypto";
import { LONG_SLOWING_SECONDS, type StuckEvent } from "../../events/kinds/stuck.ts";
import type { RequestDecision } from "../../turn/layer.ts";
import { catching } from "../../util/errors.ts";

/** A request is held for this share of the time since the slowing began, so a wait ends at most that much too late. */
const HOLD_SHARE = 0.25;
/** Well below the 360 s without a call after which OpenClaw takes a run for stalled. */
const MAX_HOLD_MS = 60_000;

export interface SlowingHost {
  now(): number;
  report(fields: Pick<StuckEvent, "id" | "seconds" | "timedOut">): void;
  /** Whether the owner has run `allow` on this event. */
  isAllowed(eventId: string): boolean;
  onFault(error: unknown): void;
}

/** Lasts from the request at which a run is first slowed until its next new step. */
export class Slowing {
  private readonly startMs: number;
  private readonly eventIds: string[] = [];
  private signal: AbortSignal | undefined;

  constructor(private readonly host: SlowingHost) {
    this.startMs = host.now();
    this.report();
  }

  readonly isAllowed = (): boolean => this.eventIds.some(this.host.isAllowed);

  /** Decides on one request. `signal` is its run's. */
  hold(signal: AbortSignal | undefined): RequestDecision {
    const slowedMs = this.host.now() - this.startMs;
    if (slowedMs >= LONG_SLOWING_SECONDS * 1000 && this.eventIds.length === 1) this.report();
    this.stop();
    this.signal = signal;
    signal?.addEventListener("abort", this.onAbort);
    return { holdMs: Math.min(MAX_HOLD_MS, slowedMs * HOLD_SHARE), isHoldLifted: this.isAllowed };
  }

  stop(): void {
    this.signal?.removeEventListener("abort", this.onAbort);
  }

  /** OpenClaw 2026.9.6 tells a timeout from a person's /stop by this name (`isSignalTimeoutReason`). */
  private readonly onAbort = catching(
    (error) => this.host.onFault(error),
    () => this.signal?.reason?.name === "TimeoutError" && this.report(true),
  );

  private report(timedOut?: true): void {
    const id = randomBytes(4).toString("hex");
    this.eventIds.push(id);
    this.host.report({ id, seconds: Math.round((this.host.now() - this.startMs) / 1000), timedOut });
  }
}
