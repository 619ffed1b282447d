// One turn of a harness. A harness can't be asked to repeat one request, so a cut interrupts its whole turn, and the
// note starts a new one. The gateway sees the two as one turn.
//
//   running -> stopping -> restarting -> running     or, from any of them, over
//                  `-> unguarded                     the harness ignored the interrupt, and nothing more is judged

import { randomUUID } from "node:crypto";
import type { Channel } from "../../detect/verdict.ts";
import type { Json } from "../../json/json.ts";
import { withMessage } from "../../openclaw/caller.ts";
import type { TextDelta } from "../../turn/delta.ts";
import type { AttemptReport } from "../../turn/layer.ts";
import type { Message } from "../../turn/message.ts";
import { type Connection, Reply } from "../../turn/reply.ts";
import { type Step, StepAssembler } from "../../turn/steps.ts";
import { type Ending, endingFor, type Turn } from "../../turn/turn.ts";
import type { TokenUsage } from "../../turn/usage.ts";
import { atOnce } from "../../util/work.ts";
import type { Link } from "./protocol.ts";

/** How long a harness may take to stop. Both programs need only milliseconds. */
const INTERRUPT_TIMEOUT_MS = 20_000;
/** How many messages of a cut reply are kept from the gateway in that time. */
const MAX_WITHHELD = 10_000;

/** What a turn needs of its program's protocol. */
export interface TurnControls {
  /** `isCut`: only the reply is at fault, so work in the background should go on. */
  interrupt(isCut: boolean): void;
  /** Sends the note that asks again. `onRetryAccepted` or `onRetryRefused` follows. */
  retry(): void;
  /** Adds text to the reply that the gateway has. */
  write(text: string): void;
  /** Ends the turn for the gateway. Without an ending, the harness's own last message is passed on. */
  close(ending: Ending | undefined): void;
}

export class HarnessTurn implements Connection {
  state: "running" | "stopping" | "restarting" | "unguarded" | "over" = "running";
  readonly turn: Turn;
  /** Takes the turn off the list of runs. */
  endRun: () => void;
  /** The tokens that the harness has reported so far for the current request. */
  usage: TokenUsage | undefined;
  /** Whether the layers have been asked about the current request, or the next one. */
  hasAskedLayers = false;
  private reply: Reply | undefined;
  private assembler = new StepAssembler();
  /** The latest steps whose calls all have their results. */
  private steps: Step[] = [];
  /** A layer's note that the model has yet to get. */
  private note: string | undefined;
  private hasGatewayAborted = false;
  /** The harness has ended its own turn, so there is nothing to interrupt. */
  private isIdle = false;
  private onStopped: (() => void) | undefined;
  private withheld: Json[] = [];
  private timer: NodeJS.Timeout | undefined;

  /** In `target`, `url` is where the harness sends its requests by default, and `provider` is the harness's name. */
  constructor(
    private readonly link: Link,
    facts: Pick<Turn, "target" | "prompt" | "isStructured" | "can">,
    private readonly controls: TurnControls,
    systemPrompt?: string,
  ) {
    const origin = link.findOrigin?.(systemPrompt) ?? link.guard.findOrigin(systemPrompt);
    this.turn = { ...facts, ...withMessage(origin, facts.prompt), id: randomUUID() };
    this.endRun = link.startRun(this.turn, (words) => this.stop(words));
  }

  /** Whether the harness is ending a turn, or beginning one, for the guard. */
  get isBetweenTurns(): boolean {
    return this.state === "stopping" || this.state === "restarting";
  }

  /** Whether the model is writing a second or later attempt. */
  get isRetrying(): boolean {
    return this.state === "running" && (this.reply?.attempts ?? 0) > 1;
  }

  /**
   * Returns whether a layer refuses the turn, which must then be kept from the harness. In that case `acknowledge` has
   * to tell the gateway that the turn has begun, and the ending follows.
   */
  isRefused(acknowledge: () => void): boolean {
    const ending = this.askLayers();
    if (!ending) return false;
    const refuse = (): void => {
      acknowledge();
      this.close(endingFor(this.turn, ending));
    };
    // The gateway is still in the middle of writing its request.
    queueMicrotask(() => this.link.guard.failOpen(refuse));
    return true;
  }

  /** Asks the layers about the next request. If one forbids it, interrupts the turn and returns true. */
  beforeRequest(): boolean {
    if (this.state !== "running" && this.state !== "over") return false;
    const ending = this.askLayers();
    if (ending) this.stop(ending);
    return ending !== undefined;
  }

  /** Call this only when another request is sure to follow. Otherwise the model would reply to the note itself. */
  takeNote(): string | undefined {
    const { note } = this;
    this.note = undefined;
    return note;
  }

  /** Returns true if the reply was cut here, and the message that carries the delta must be kept from the gateway. */
  onDelta(channel: Channel, delta: string, part?: number, tool?: string): boolean {
    if (this.state !== "running") return false;
    const reply = this.onOutput();
    reply.onDelta(channel, delta, part, tool);
    if (reply.endFrame() !== "stop") return false;
    reply.cut();
    return true;
  }

  /** A request is under way. From here on, a silence may be a long command or hidden reasoning, so it has no deadline. */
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

  /** Reports the reply to the layers, with `usage`. */
  onReplyEnd(): void {
    if (this.state !== "running") return;
    const reply = this.onOutput();
    reply.endFrame(undefined, true);
    reply.finish();
    this.link.guard.onProviderResult(this.turn);
    this.reply = this.usage = undefined;
    this.hasAskedLayers = false;
  }

  /** Reports a request whose reply is not judged, such as a subagent's. It counts towards this turn. */
  onOtherRequest(outcome: AttemptReport["outcome"], usage: TokenUsage | undefined, model?: string): void {
    const { turn } = this;
    const target = { ...turn.target, model: model ?? turn.target.model };
    this.link.guard.afterReply({ ...turn, target }, { outcome, usage, outputChars: 0 });
  }

  /** Takes calls and results as they happen. */
  onMessage(message: Message): void {
    this.assembler.add(message);
  }

  /** The person has written during the turn, so its steps count afresh. */
  onPersonMessage(): void {
    this.assembler = new StepAssembler();
    this.steps = [];
    this.note = undefined;
    this.turn.id = randomUUID();
  }

  /** The harness goes on by itself after the turn's end, as when a background task has finished. */
  reopen(): void {
    this.enter("running");
    this.endRun = this.link.startRun(this.turn, (words) => this.stop(words));
    this.isIdle = this.hasAskedLayers = false;
    this.reply = this.usage = undefined;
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

  /** Keeps a message of the cut reply from the gateway, which gets it after all if the harness doesn't stop. */
  withhold(message: Json): true {
    if (this.withheld.push(message) >= MAX_WITHHELD) this.giveUp();
    return true;
  }

  /** The harness has ended its turn. Returns true if the gateway's turn goes on, or gets the guard's ending instead. */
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

  hangUp(onStopped: () => void, isCut = true): void {
    if (this.isIdle) {
      onStopped();
      return;
    }
    this.enter("stopping");
    this.onStopped = onStopped;
    this.timer = setTimeout(() => this.link.guard.failOpen(() => this.giveUp()), INTERRUPT_TIMEOUT_MS).unref();
    this.controls.interrupt(isCut);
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
    this.reply?.finish();
    if (ending?.isFailure) this.link.onFailure?.(this.turn);
    this.controls.close(ending);
  }

  private askLayers(): string | undefined {
    const { steps } = this.assembler;
    const last = steps.at(-1);
    if (last?.calls.every(({ result }) => result)) {
      this.steps = steps;
      this.assembler = new StepAssembler(last.index + 1);
    }
    const { note, ending } = atOnce(this.link.guard.beforeRequest(this.turn, this.steps));
    this.hasAskedLayers = true;
    this.note = note ?? this.note;
    return ending;
  }

  /** Ends the turn for a layer. In any other state it is over, or between two turns, and the layer will try again. */
  private stop(words: string): void {
    if (this.state !== "running") return;
    const ending = endingFor(this.turn, this.reply ? `\n\n${words}` : words);
    this.hangUp(() => this.close(this.isAborted() ? undefined : ending), false);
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
