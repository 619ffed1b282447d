// One turn of a harness under guard. A harness can't be asked for one reply again, so a cut interrupts the whole turn,
// and the note begins another, which the gateway takes for the rest of the first.
//
//   running -> stopping -> restarting -> running     or, from any of them, over
//                  `-> aside                         the harness would not stop, and nothing more is judged

import type { ModelTarget } from "../../conversation/conversation.ts";
import { leashFor } from "../../detect/leash.ts";
import type { RunCall } from "../../detect/stuck/step.ts";
import type { Channel } from "../../detect/verdict.ts";
import type { Json } from "../../json/json.ts";
import type { Policy } from "../../reply/policy.ts";
import type { Reply, Words } from "../../reply/reply.ts";
import { failOpen, guardReply } from "../guard.ts";
import type { WatchCircles } from "./circles.ts";
import { watchCircles } from "./circles.ts";
import type { HarnessGuard, Link } from "./protocol.ts";

/** Both programs answer an interrupt within milliseconds. */
const PATIENCE_MS = 20_000;
/** Of the messages that come until then. */
const MAX_WITHHELD = 10_000;

/** What a turn needs of its protocol. */
export interface TurnControls {
  interrupt(): void;
  /** Sends the note. `resume` or `refuse` follows. */
  askAgain(): void;
  /** Gives the model a note as it goes on. */
  steer(note: string): void;
  /** Adds to the reply that the gateway has. */
  say(words: Words): void;
  /** Ends the turn for the gateway: well, or with this error. */
  close(error?: Error): void;
}

/** `url` is where the harness sends its requests, unless it is told otherwise, and `provider` its own name. */
export interface TurnRequest extends ModelTarget {
  provider: string;
  prompt: string;
  isStructured?: boolean;
}

export class Turn {
  state: "running" | "stopping" | "restarting" | "aside" | "over" = "running";
  private readonly link: Link;
  private readonly guard: HarnessGuard;
  private readonly controls: TurnControls;
  private readonly request: TurnRequest;
  private readonly policy: Policy;
  private readonly leash: number;
  /** The reply that the model is writing. */
  private reply: Reply | undefined;
  private asksAgain = false;
  private isAbandoned = false;
  private circles: WatchCircles | undefined;
  /** The last words of a run that was stuck. */
  private ending: string | undefined;
  private withheld: Json[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(link: Link, request: TurnRequest, controls: TurnControls) {
    this.link = link;
    this.guard = link.guard();
    this.controls = controls;
    this.request = request;
    this.policy = this.guard.policyFor(request);
    this.leash = leashFor(request.prompt);
    this.steered();
  }

  /** Whether the harness is ending a turn, or beginning one, for the guard. */
  get isBetween(): boolean {
    return this.state === "stopping" || this.state === "restarting";
  }

  /** Whether the model is writing a later attempt. */
  get isRetrying(): boolean {
    return this.state === "running" && (this.reply?.attempts ?? 0) > 1;
  }

  /** Takes a delta, and says whether its message stays behind. */
  hear(channel: Channel, delta: string, part?: number): boolean {
    if (this.state !== "running") return false;
    this.reply ??= this.beginReply();
    this.reply.hear(channel, delta, part);
    if (this.reply.step(undefined) !== "stop") return false;
    const { words, asksAgain } = this.reply.settle({ hasHalfCall: false, canClose: true });
    for (const each of words) this.controls.say(each);
    this.stop(asksAgain);
    return true;
  }

  /** The model writes its reply from the start, as after a dropped connection. That is no repetition. */
  beginsAgain(): void {
    if (this.state === "running") this.reply?.forget();
  }

  /** The person has spoken, so steps count afresh. */
  steered(): void {
    const stuck = this.guard.stuckPolicyFor(this.request);
    this.circles = stuck && watchCircles(stuck);
  }

  /** The gateway wants no more of this turn. */
  abandon(): void {
    this.isAbandoned = true;
  }

  /** The harness has a whole call, and runs it at once. */
  called(): void {
    if (this.state === "running") this.reply?.step("complete");
  }

  /** The model has finished a reply. */
  replied(): void {
    if (this.state !== "running") return;
    this.reply?.step(undefined, true);
    this.reply = undefined;
  }

  /** The calls of one reply have their results. */
  answered(calls: RunCall[], hasImage: boolean): void {
    const due = this.state === "running" ? failOpen(this.guard, () => this.circles?.(calls, hasImage)) : undefined;
    if (due?.action === "warn") this.controls.steer(due.words);
    if (due?.action !== "end" || this.request.isStructured) return;
    this.ending = due.words;
    this.stop(false);
  }

  /** Keeps back a message of the reply that was cut. The gateway gets it after all if the harness doesn't stop. */
  withhold(message: Json): true {
    if (this.withheld.push(message) >= MAX_WITHHELD) this.giveUp();
    return true;
  }

  /** The harness has ended its turn. Says whether that message stays behind, since the gateway's turn ends otherwise. */
  finish(how: "well" | "failed" | "interrupted"): boolean {
    const { reply, state } = this;
    if (state === "stopping" && this.isAbandoned) {
      reply?.abort();
      this.enter("over");
      return false;
    }
    if (state === "stopping" && this.asksAgain) {
      this.wait("restarting");
      this.controls.askAgain();
    } else if (state === "stopping") this.end();
    else if (state === "running" && how === "failed" && reply?.breakOff(false) === "stop") {
      reply.settle({ hasHalfCall: false, canClose: true });
      this.end();
    } else {
      if (how === "well") this.replied();
      this.enter("over");
      return false;
    }
    return true;
  }

  /** The harness has taken the note. */
  resume(): void {
    if (this.state !== "restarting" || !this.reply) return;
    this.enter("running");
    this.controls.say(this.reply.resume());
  }

  refuse(): void {
    if (this.state === "restarting") this.end();
  }

  private beginReply(): Reply {
    const { guard, policy, leash, request } = this;
    const origin = () => ({ model: request.model, dialect: request.provider });
    failOpen(guard, () => guard.onStream?.());
    return guardReply(guard, { policy, leash, origin, isStructured: request.isStructured });
  }

  private stop(asksAgain: boolean): void {
    this.asksAgain = asksAgain;
    this.wait("stopping");
    this.controls.interrupt();
  }

  private end(): void {
    const ending: Words | Error | undefined = this.ending ? { channel: "text", text: this.ending } : this.reply?.end();
    this.enter("over");
    if (ending && !(ending instanceof Error)) this.controls.say(ending);
    this.controls.close(ending instanceof Error ? ending : undefined);
  }

  private wait(state: "stopping" | "restarting"): void {
    this.enter(state);
    this.timer = setTimeout(() => failOpen(this.guard, () => this.giveUp()), PATIENCE_MS).unref();
  }

  private giveUp(): void {
    const { state, withheld } = this;
    this.link.warn(new Error(`it did not answer ${state === "stopping" ? "an interrupt" : "a new message"}`));
    if (state === "restarting") this.end();
    else this.enter("aside");
    for (const message of withheld) this.link.toGateway(message);
  }

  private enter(state: Turn["state"]): void {
    clearTimeout(this.timer);
    this.withheld = [];
    this.state = state;
  }
}
