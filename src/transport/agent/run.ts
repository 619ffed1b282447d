// One run of the gateway's Agent, and how the owner's stop reaches it wherever it is.
import { ownReply } from "../../dialect/openclaw/history.ts";
import type { Json } from "../../json/json.ts";
import type { Guard } from "../../turn/guard.ts";
import { type Ending, endingFor, type Turn } from "../../turn/turn.ts";
import { finalMessage } from "./final-message.ts";
import type { AgentStream } from "./stream.ts";

/** What the patch on the Agent knows of a run, and can do to it. */
export interface AgentRun {
  /** Called for each request that is guarded. */
  onStream?(): void;
  /** Whether the person has written since the run's last request. */
  hasNewMessage?(): boolean;
  /** The signal of the whole run. OpenClaw 2026.9.6 aborts a request's own signal when its reply is complete. */
  signal?(): AbortSignal | undefined;
  /** Calls `listener` when the run is over. */
  onEnd?(listener: () => void): void;
  /** Aborts the run's tool calls. `lastMessage` takes the place of the Agent's own message about the abort. */
  abort?(lastMessage: Json): void;
}

export class RunStopper {
  /** Set once the owner has stopped the run. No request is sent after that. */
  ending: Ending | undefined;
  /** The latest request: `waiting` from the moment that the Agent asks for it until it can be sent. */
  request: AgentStream | "waiting" | undefined;
  private latest: { turn: Turn; model: Json } | undefined;

  constructor(readonly run: AgentRun) {}

  /** The layers hear of the run at its first request, since only that says whose it is. */
  beginRequest(guard: Guard, turn: Turn, model: Json): void {
    if (!this.latest) this.run.onEnd?.(guard.startRun(turn, (words) => this.stop(words)));
    this.latest = { turn, model };
    this.request = "waiting";
  }

  /** An abort alone would lose the guard's words, and never reaches a subagent's parent. So it is only for tool calls. */
  private stop(words: string): void {
    const { request, latest } = this;
    if (!latest) return;
    this.ending = endingFor(latest.turn, words);
    if (request === "waiting" || request?.stop(this.ending)) return;
    this.run.abort?.(finalMessage(ownReply(latest.model, words), latest.turn, this.ending));
  }
}
