// One response of the provider on its way to the client: frames in, and the same frames out, as the reply says.

import type { Codec, Dialect } from "../../dialect/dialect.ts";
import type { Sniffer } from "../../dialect/sniffer.ts";
import type { ToolCall } from "../../turn/message.ts";
import type { FrameAction, Reply } from "../../turn/reply.ts";
import { orNothing } from "../../util/errors.ts";
import type { GuardedBody } from "./body.ts";
import type { Format, Frame, FrameSplitter } from "./frames.ts";
import { splitFrames, writeFrame } from "./frames.ts";
import type { Hold } from "./hold.ts";
import { createHold } from "./hold.ts";

/** What the attempts of one stream share. */
export interface Wire {
  format: Format;
  body: GuardedBody;
  reply: Reply;
  sniffer: Sniffer;
  offersTools: boolean;
  /** Takes each call that the provider sends whole. */
  keepCall?(call: ToolCall): void;
  onFault(error: unknown): void;
}

export class Attempt {
  readonly hold: Hold;
  private readonly splitter: FrameSplitter;
  /** After a fault, and in a stream that is no model's, bytes pass unread. */
  private isPassing = false;
  private isInCall = false;
  private hasSkippedFrame = false;
  private unsplitBytes = 0;
  private chunk: Uint8Array | undefined;

  constructor(private readonly wire: Wire) {
    this.splitter = splitFrames(wire.format, (frame) => {
      const { length } = frame.bytes;
      this.take(frame);
      this.unsplitBytes -= length;
    });
    this.hold = createHold(
      (frame) => this.forward(frame),
      () => {
        try {
          this.hold.giveUp();
          wire.body.flush();
        } catch (error) {
          wire.onFault(error);
        }
      },
      () => orNothing(() => wire.reply.isCallCycling()) ?? false,
    );
  }

  push(chunk: Uint8Array): void {
    const { body, reply, sniffer } = this.wire;
    if (this.isPassing) {
      this.drain();
      body.send(chunk, true);
      return;
    }
    this.chunk = chunk;
    this.unsplitBytes += chunk.length;
    try {
      this.splitter.push(chunk);
    } catch (error) {
      this.onSplitFault(error);
    }
    this.chunk = undefined;
    // Half a frame waits only where closing frames might have to follow the last whole one.
    if (reply.state !== "stopped" && (this.isPassing || !reply.mayCut || !sniffer.mayClose)) this.drain();
  }

  /** Upstream has ended, or broken. */
  end(): void {
    try {
      if (this.isPassing) this.drain();
      else this.splitter.end();
      const knowsFinalFrames = !this.isPassing && this.wire.sniffer.codec !== undefined;
      if (this.wire.reply.onBreakOff(knowsFinalFrames) === "forward") this.hold.release();
    } catch (error) {
      this.onSplitFault(error);
    }
  }

  private take(frame: Frame): void {
    if (this.wire.reply.state === "stopped") return;
    try {
      if (!this.isPassing && !this.isForClient(frame)) return;
    } catch (error) {
      this.passUnread(error);
    }
    this.forward(frame);
  }

  private isForClient(frame: Frame): boolean {
    const { reply, sniffer } = this.wire;
    if (!sniffer.codec && frame.payload !== undefined) sniffer.sniff(frame.event, frame.payload);
    const { dialect, codec } = sniffer;
    if (!dialect || !codec) {
      this.isPassing = sniffer.hasGivenUp;
      // No closing frames could stand in for it, so it goes on even with a verdict.
      reply.endFrame();
      return true;
    }
    const action = this.read(frame, dialect, codec);
    if (action === "forward") {
      this.hasSkippedFrame ||= Boolean(frame.isUnjudged) && !frame.event;
      this.hold.release();
      return true;
    }
    // The client has the start of this frame, or an unread one that may have begun this very call.
    if (action === "stop" ? frame.isUnjudged : this.hasSkippedFrame) this.hold.giveUp();
    if (action === "hold") this.hold.add(frame);
    return false;
  }

  private read(frame: Frame, dialect: Dialect, codec: Codec): FrameAction {
    const { reply } = this.wire;
    const isLater = reply.attempts > 1;
    const outcome = frame.event && dialect.outcome(frame.event);
    if (outcome === "failed" && reply.onBreakOff(true) === "stop") return "stop";
    if (isLater) this.splice(frame, dialect, codec);
    if (!frame.event) return this.isInCall ? "hold" : "forward";
    const progress = codec.read(frame.event, reply.onDelta);
    const whole = dialect.tools.callIn?.(frame.event);
    if (codec.isAtLimit && this.wire.offersTools) reply.onTokenLimit();
    const action = reply.endFrame(progress, outcome === "finished", whole);
    if (whole && action !== "stop") this.wire.keepCall?.(whole);
    this.isInCall = action === "hold";
    return action;
  }

  /** Makes a later attempt's frame over as part of the reply that the client has. */
  private splice(frame: Frame, { namesEvents }: Dialect, codec: Codec): void {
    const event = frame.event && codec.splice(frame.event);
    const payload = event === frame.event ? frame.payload : undefined;
    // An oversize frame can't be made over, and needs the blank lines that follow it.
    const staysRaw = frame.isUnjudged || (this.hasSkippedFrame && frame.payload === undefined);
    if (!staysRaw) frame.bytes = event ? writeFrame(this.wire.format, namesEvents, event, payload) : new Uint8Array();
    frame.event = event;
  }

  private forward(frame: Frame): void {
    const { body, reply, sniffer } = this.wire;
    body.send(frame.bytes, frame.bytes === this.chunk);
    try {
      if (frame.event && reply.mayCut && !this.isPassing) sniffer.codec?.sent(frame.event);
    } catch (error) {
      this.passUnread(error);
    }
  }

  private passUnread(error: unknown): void {
    this.isPassing = true;
    this.wire.onFault(error);
    this.hold.release();
  }

  private drain(): void {
    const bytes = this.splitter.drain();
    this.unsplitBytes -= bytes.length;
    this.wire.body.send(bytes);
  }

  /** The splitter should still have what it could not split. If it hasn't, an error is better than a hole. */
  private onSplitFault(error: unknown): void {
    if (this.wire.reply.state === "stopped") this.wire.onFault(error);
    else {
      this.passUnread(error);
      this.drain();
      if (this.unsplitBytes !== 0) throw error;
    }
  }
}
