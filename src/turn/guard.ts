// Joins the layers into the one object that every transport is given.
import { setTimeout as sleep } from "node:timers/promises";
import type { CallOrigin } from "../openclaw/caller.ts";
import type { Work } from "../util/work.ts";
import type { AttemptReport, EditableRequest, Judge, Layer, RequestDecision } from "./layer.ts";
import type { ToolCall } from "./message.ts";
import type { Step } from "./steps.ts";
import type { Turn } from "./turn.ts";

/** How often a request that is held looks whether it may go on. */
const HOLD_CHECK_MS = 250;

export interface GuardParts {
  /** In the order in which they edit a request. */
  layers: Layer[];
  /** Whose code is running now. `request` is the text of a request to a model, which may name its agent. */
  findOrigin?(request?: string): CallOrigin;
  onFault(part: string, error: unknown): void;
}

const isWork = <T>(value: Work<T> | T): value is Work<T> => typeof (value as Work<T> | undefined)?.next === "function";

export class Guard {
  constructor(private readonly parts: GuardParts) {}

  /** Where the gateway doesn't tell, the work counts as a person's. */
  findOrigin(request?: string): CallOrigin {
    const found = this.failOpen(() => this.parts.findOrigin?.(request), "the search for a caller");
    return found ?? { caller: {}, trigger: "person" };
  }

  /** The first ending counts, and the longest hold. */
  *beforeRequest(turn: Turn, steps: Step[]): Work<RequestDecision> {
    const all: RequestDecision = {};
    for (const layer of this.parts.layers) {
      const {
        note,
        holdMs = 0,
        isHoldLifted,
        ending,
      } = (yield* this.run(layer, () => layer.beforeRequest?.(turn, steps))) ?? {};
      if (ending) return { ending };
      all.note ??= note;
      if (Math.min(holdMs, turn.can.maxHoldMs) <= (all.holdMs ?? 0)) continue;
      all.holdMs = Math.min(holdMs, turn.can.maxHoldMs);
      all.isHoldLifted = () => this.failOpen(() => isHoldLifted?.(), layer.name) ?? false;
    }
    return all;
  }

  /** Returns whether any layer has changed the request. */
  *editRequest(turn: Turn, request: EditableRequest): Work<boolean> {
    let isEdited = false;
    for (const layer of this.parts.layers) {
      if (yield* this.run(layer, () => layer.editRequest?.(turn, request))) isEdited = true;
    }
    return isEdited;
  }

  judgeReply(turn: Turn): Judge | undefined {
    for (const layer of this.parts.layers) {
      const judge = this.failOpen(() => layer.judgeReply?.(turn), layer.name);
      if (judge) return judge;
    }
    return undefined;
  }

  /** Whether any layer looks at a turn's steps. Otherwise a transport need not put them together. */
  get decides(): boolean {
    return this.parts.layers.some((layer) => layer.beforeRequest);
  }

  wantsReply(turn: Turn): boolean {
    return this.parts.layers.some((layer) => this.failOpen(() => layer.wantsReply?.(turn), layer.name));
  }

  onCall(turn: Turn, call: ToolCall): void {
    for (const layer of this.parts.layers) this.failOpen(() => layer.onCall?.(turn, call), layer.name);
  }

  afterReply(turn: Turn, attempt: AttemptReport): void {
    for (const layer of this.parts.layers) this.failOpen(() => layer.afterReply?.(turn, attempt), layer.name);
  }

  onProviderResult(turn: Turn, error?: string): void {
    for (const layer of this.parts.layers) this.failOpen(() => layer.onProviderResult?.(turn, error), layer.name);
  }

  /** Returns what to call when the run is over. */
  startRun(turn: Turn, stop: (words: string) => void): () => void {
    const ends = this.parts.layers.map((layer) => this.failOpen(() => layer.onRunStart?.(turn, stop), layer.name));
    return () => {
      for (const end of ends.splice(0)) this.failOpen(() => end?.());
    };
  }

  /** Runs a part of the guard whose failure must not reach the gateway. */
  failOpen<T>(action: () => T, part?: string): T | undefined {
    try {
      return action();
    } catch (error) {
      this.fault(error, part);
      return undefined;
    }
  }

  fault(error: unknown, part = "the stream breaker"): void {
    try {
      this.parts.onFault(part, error);
    } catch {
      // There is nobody left to tell.
    }
  }

  private *run<T>(layer: Layer, hook: () => Work<T> | T): Work<T | undefined> {
    try {
      const outcome = hook();
      return isWork(outcome) ? yield* outcome : outcome;
    } catch (error) {
      this.fault(error, layer.name);
      return undefined;
    }
  }
}

/** Keeps a request waiting. The wait is over early if the run is aborted, the person has written, or the hold is lifted. */
export async function hold(
  { holdMs = 0, isHoldLifted }: RequestDecision,
  signal?: AbortSignal | null,
  hasNewMessage?: () => boolean,
): Promise<void> {
  const until = performance.now() + holdMs;
  const isOver = (): boolean | undefined => signal?.aborted || hasNewMessage?.() || isHoldLifted?.();
  for (let left = holdMs; left > 0 && !isOver(); left = until - performance.now()) {
    await sleep(Math.min(left, HOLD_CHECK_MS), undefined, { signal: signal ?? undefined }).catch(() => {});
  }
}
