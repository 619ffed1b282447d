// One turn of a harness. A harness can't be asked for one reply again, so a cut interrupts its whole turn, and the note
// begins another, which the gateway takes for the rest of the first.
//
//   running -> stopping -> restarting -> running     or, from any of them, over
//                  `-> unguarded                     the harness would not stop, and nothing more is judged

import { randomUUID } from "node:crypto";
import type { Channel } from "../../detect/verdict.ts";
import type { Json } from "../../json/json.ts";
import { triggerWith } from "../../openclaw/caller.ts";
import type { TextDelta } from "../../turn/delta.ts";
import type { Message } from "../../turn/message.ts";
import { type Connection, Reply } from "../../turn/reply.ts";
import { StepAssembler } from "../../turn/steps.ts";
import { type Ending, endingFor, type Turn } from "../../turn/turn.ts";
import type { TokenUsage } from "../../turn/usage.ts";
import { atOnce } from "../../util/work.ts";
import type { Link } from "./protocol.ts";

/** Both programs answer an interrupt within milliseconds. */
const INTERRUPT_MS = 20_000;
/** Of the messages that come until then. */
const MAX_WITHHELD = 10_000;

/** What a turn needs of its program's protocol. */
export interface TurnControls {
  interrupt(): void;
  /** Sends the note that asks again. `onRetryAccepted` or `onRetryRefused` follows. */
  retry(): void;
  /** Gives the model a note as it goes on. */
  steer(note: string): void;
  /** Adds to the reply that the gateway has. */
  write(text: string): void;
  /** Ends the turn for the gateway. Without an ending, the harness's own last message goes on. */
  close(ending: Ending | undefined): void;
}

export class HarnessTurn implements Connection {
  state: "running" | "stopping" | "restarting" | "unguarded" | "over" = "running";
  readonly turn: Turn;
  /** Takes the turn off the list of runs. */
  readonly endRun: () => void;
  /** What the harness has reported of the present reply's tokens. */
  usage: TokenUsage | undefined;
  /** The reply that the model is writing. */
  private reply: Reply | undefined;
  private assembler = new StepAssembler();
  private hasGatewayAborted = false;
  /** The harness has no turn of its own under way. */
  private isIdle = false;
  private onStopped: (() => void) | undefined;
  private withheld: Json[] = [];
  private timer: NodeJS.Timeout | undefined;

  /** The `url` of `target` is where the harness sends its requests by default, and `provider` is its own name. */
  constructor(
    private readonly link: Link,
    facts: Pick<Turn, "target" | "prompt" | "isStructured" | "can">,
    private readonly controls: TurnControls,
  ) {
    const { caller, trigger } = link.guard.findOrigin();
    this.turn = { ...facts, id: randomUUID(), caller, trigger: triggerWith(trigger, facts.prompt) };
    this.endRun = link.startRun(this.turn, (words) => this.stop(words));
  }

  /** Whether the harness is ending a turn, or beginning one, for the guard. */
  get isBetweenTurns(): boolean {
    return this.state === "stopping" || this.state === "restarting";
  }

  /** Whether the model is writing a later attempt. */
  get isRetrying(): boolean {
    return this.state === "running" && (this.reply?.attempts ?? 0) > 1;
  }

  /** Returns whether the message that carries the delta stays behind. */
  onDelta(channel: Channel, delta: string, part?: number, tool?: string): boolean {
    if (this.state !== "running") return false;
    const reply = this.onOutput();
    reply.onDelta(channel, delta, part, tool);
    if (reply.endFrame() !== "stop") return false;
    reply.cut();
    return true;
  }

  /** The model has begun to answer. From here on a silence may be a long command or unseen reasoning, so it has no deadline. */
  onOutput(): Reply {
    if (!this.reply) this.link.guard.failOpen(() => this.link.onStream?.());
    this.reply ??= new Reply(this.link.guard, this.turn, this, this.link.guard.judgeReply(this.turn));
    if (this.state === "running") this.reply.stopDeadline();
    return this.reply;
  }

  /** The model writes its reply from the start, as after a dropped connection. That is no repetition. */
  onReplyRestart(): void {
    if (this.state === "running") this.reply?.forget();
  }

  /** The harness has a whole call, and runs it at once. */
  onWholeCall(): void {
    if (this.state === "running") this.reply?.endFrame("complete");
  }

  onReplyEnd(): void {
    if (this.state !== "running") return;
    const reply = this.onOutput();
    reply.endFrame(undefined, true);
    reply.finish();
    this.link.guard.onProviderResult(this.turn);
    this.reply = this.usage = undefined;
  }

  /** Takes calls and results as they happen. */
  onMessage(message: Message): void {
    this.assembler.add(message);
  }

  /** Asks the layers about the harness's next request, once the calls of the latest reply all have their results. */
  onStepEnd(): void {
    const { steps } = this.assembler;
    const step = steps.at(-1);
    if (this.state !== "running" || !step?.calls.length || step.calls.some(({ result }) => !result)) return;
    // Only its place is needed from here on.
    this.assembler = new StepAssembler(step.index + 1);
    const { note, ending } = atOnce(this.link.guard.beforeRequest(this.turn, steps));
    if (ending) this.hangUp(() => this.close(this.isAborted() ? undefined : endingFor(this.turn, ending)));
    else if (note) this.controls.steer(note);
  }

  /** The person has spoken, so steps count afresh. */
  onPersonMessage(): void {
    this.assembler = new StepAssembler();
    this.turn.id = randomUUID();
  }

  onGatewayAbort(): void {
    this.hasGatewayAborted = true;
  }

  onRetryAccepted(): void {
    this.reply?.onRetryAccepted();
  }

  onRetryRefused(): void {
    this.reply?.onRetryRefused();
  }

  /** Keeps back a message of the reply that was cut. The gateway gets it after all if the harness doesn't stop. */
  withhold(message: Json): true {
    if (this.withheld.push(message) >= MAX_WITHHELD) this.giveUp();
    return true;
  }

  /** The harness has ended its turn. Returns whether that message stays behind, since the gateway's turn ends otherwise. */
  onTurnEnd(how: "completed" | "failed" | "interrupted", error = "an error"): boolean {
    const { reply, state } = this;
    this.isIdle = true;
    if (state === "stopping") this.onStopped?.();
    else if (state === "running" && how === "failed" && reply?.onBreakOff() === "stop") reply.cut();
    else {
      if (how === "completed" && reply) this.onReplyEnd();
      if (how === "failed" && !this.isAborted()) this.link.guard.onProviderResult(this.turn, error);
      this.reply?.finish();
      this.enter("over");
      return false;
    }
    return true;
  }

  describe(): ReturnType<Connection["describe"]> {
    return { dialect: this.turn.target.provider ?? "", usage: this.usage };
  }

  isAborted(): boolean {
    return this.hasGatewayAborted;
  }

  write({ channel, text }: TextDelta): void {
    if (channel === "text") this.controls.write(text);
  }

  hangUp(onStopped: () => void): void {
    if (this.isIdle) {
      onStopped();
      return;
    }
    this.enter("stopping");
    this.onStopped = onStopped;
    this.timer = setTimeout(() => this.link.guard.failOpen(() => this.giveUp()), INTERRUPT_MS).unref();
    this.controls.interrupt();
  }

  retry(): void {
    this.enter("restarting");
    this.controls.retry();
  }

  resume(notice: TextDelta): void {
    this.enter("running");
    this.isIdle = false;
    this.usage = undefined;
    this.write(notice);
  }

  close(ending: Ending | undefined): void {
    this.enter("over");
    this.controls.close(ending);
  }

  /** The owner's stop. In any other state the turn is between two of the harness's, and the owner's stop comes again. */
  private stop(words: string): void {
    if (this.state !== "running") return;
    this.reply?.finish();
    this.hangUp(() => this.close(this.isAborted() ? undefined : endingFor(this.turn, `\n\n${words}`)));
  }

  private giveUp(): void {
    const { withheld } = this;
    this.link.warn(new Error("it did not answer an interrupt"));
    this.enter("unguarded");
    for (const message of withheld) this.link.toGateway(message);
  }

  private enter(state: HarnessTurn["state"]): void {
    clearTimeout(this.timer);
    this.withheld = [];
    this.state = state;
    if (state === "over") this.endRun();
  }
}
