// What a layer is. It sees turns, and never a transport.
import type { Channel, Verdict } from "../detect/verdict.ts";
import type { Work } from "../util/work.ts";
import type { MarkupState } from "./markup.ts";
import type { OfferedTool, ToolCall } from "./message.ts";
import type { Step } from "./steps.ts";
import type { Turn } from "./turn.ts";
import type { TokenUsage } from "./usage.ts";

/** Every hook is optional. One that throws is reported as a fault, and the work goes on without it. */
export interface Layer {
  /** As a warning names it: "the cap on results failed". */
  name: string;
  /**
   * Decides whether the next request is sent, before any layer has edited it. `steps` is the turn so far, or only its
   * newest steps where a harness or the provider keeps the rest.
   */
  beforeRequest?(turn: Turn, steps: Step[]): Work<RequestDecision | undefined> | RequestDecision | undefined;
  /** Returns whether it has changed the request. A long edit is a generator, so that the event loop can turn. */
  editRequest?(turn: Turn, request: EditableRequest): Work<boolean> | boolean;
  /** Returns what will take each delta of the reply. The first layer that returns one is the reply's judge. */
  judgeReply?(turn: Turn): Judge | undefined;
  /** Whether it needs the two hooks below. A reply that no layer judges or wants passes unread. */
  wantsReply?(turn: Turn): boolean;
  /** Takes each whole tool call before the gateway can run it. `args` is JSON text. */
  onCall?(turn: Turn, call: ToolCall): void;
  /** Called once for each response of the provider, also for one that was cut. */
  afterReply?(turn: Turn, attempt: AttemptReport): void;
  /** The gateway has had the provider's answer or, with `error`, its failure. A request that was aborted has neither. */
  onProviderResult?(turn: Turn, error: string | undefined): void;
  /**
   * An agent has begun a run, which a lone request in fetch is not. `stop` ends it with those words wherever it is, and
   * may be called again. Returns what to call when the run is over.
   */
  onRunStart?(turn: Turn, stop: (words: string) => void): (() => void) | undefined;
}

export interface RequestDecision {
  /** Words for the model. A transport that can't edit a request sends them as a message of their own. */
  note?: string;
  /** Keeps the request waiting, for at most the turn's `can.maxHoldMs`. */
  holdMs?: number;
  /** Asked while the request waits. The hold is over once it returns true. */
  isHoldLifted?(): boolean;
  /** Ends the turn with these words. The request is not sent. */
  ending?: string;
}

/** Each method reads the request as the earlier layers have left it. */
export interface EditableRequest {
  /** The steps of each turn in the conversation. The last is the one under way. */
  turns(): Step[][];
  offered(): OfferedTool[];
  /** Takes the loops out of the replies that the guard has cut, and returns whether there were any. */
  collapseLoops(): boolean;
}

export interface AttemptReport {
  outcome: "finished" | "cut" | "failed";
  /** What the provider has reported. Most report nothing before a reply's end. */
  usage?: TokenUsage;
  /** All that the model wrote: text, reasoning and arguments. */
  outputChars: number;
  /** Set where its whole text is the word by which a reply stays undelivered. */
  isSilent?: true;
}

export interface Loop {
  channel: Channel;
  verdict: Verdict;
  /** The channel's length at the verdict, and its latest text. */
  chars: number;
  text: string;
  /** The last delta, as far as the verdict. */
  lastDelta: string;
}

/** What became of a reply after a loop. */
export type CutOutcome = "observed" | "retried" | "recovered" | "ended" | "failed";

/** Looks for loops in one reply, over all its attempts. */
export interface Judge {
  /** False where loops are only reported. */
  readonly mayCut: boolean;
  /** How often the model may be asked again. */
  readonly retries: number;
  onDelta(channel: Channel, delta: string, part: number, tool?: string): Loop | undefined;
  /** The stream has ended with no final frame. */
  onBreakOff(): Loop | undefined;
  /** The attempt has used up its tokens. */
  onTokenLimit(): Loop | undefined;
  /** Whether the latest tool call has fallen into a plain cycle, so that a verdict is near. */
  isCallCycling(): boolean;
  /** Lets go of the text that it keeps. Judging then starts afresh. */
  forget(): void;
  /** Stores the loop, if the attempt had one, and returns what its text has left open. */
  finishAttempt(loop: Loop | undefined): MarkupState;
  /** The words that tell of the latest cut. */
  notice(isRetried: boolean): string;
  /** After `retried`, the deltas are those of the next attempt. `usage` is in the provider's own form. */
  report(outcome: CutOutcome, source: { dialect: string; usage?: unknown }): void;
  /** The provider has sent nothing for this long. */
  onSilence(attempt: number, seconds: number): void;
}
