import { createLoopDetector, type DetectorOptions } from "../../detect/detector.ts";
import { movesOn, NONSENSE_SIGNALS } from "../../detect/progress.ts";
import { deflateRatio } from "../../detect/ratio.ts";
import type { Channel, LoopDetector } from "../../detect/verdict.ts";
import { isObject, tryParse } from "../../json/json.ts";
import type { Loop } from "../../turn/layer.ts";
import { type MarkupState, trackMarkup } from "../../turn/markup.ts";
import { createTextBuffer, type TextBuffer } from "../../util/text-buffer.ts";
import { countCalls } from "./call-counts.ts";

/** The latest text kept for a cut. The client has had the rest, except of a tool call, where this is the only copy. */
const KEPT_CHARS: Record<Channel, number> = { text: 16_000, thinking: 16_000, "tool-args": 1_000_000 };
/** A delta may be a whole reply, and is judged in steps so that it is cut where a slow one would be. */
const STEP_CHARS = 256;
/** Calls or choices followed at once. Each has its own detector, since fifty calls that look alike are no loop. */
const MAX_PARTS = 8;
const MAX_COMPARED_CHARS = 4096;
/** A call is cycling when this many of its last characters have come twice before, within the window. */
const CYCLE_CHARS = { sample: 120, window: 1000 };
/** Where repetition that moves on is cut all the same: some 300 short letters, or 20,000 tokens. */
export const MAX_PROGRESSING_CHARS = 80_000;
/** Enough for four rounds of the longest repetition that the detector cuts. */
const PROGRESS_SAMPLE_CHARS = 16_000;

/** Whether a loop may be healthy after all, since each round has something new. */
export const isProgressing = ({ verdict, text }: Loop): boolean =>
  !NONSENSE_SIGNALS.includes(verdict.signal) && movesOn(text.slice(-PROGRESS_SAMPLE_CHARS));

interface Part {
  detector: LoopDetector;
  buffer: TextBuffer;
  chars: number;
  /** The length of the text before the present detector took over. */
  detectorStart: number;
  tool?: string;
  isCounted?: boolean;
}

type Parts = Map<number, Part>;

/** The detectors of one attempt: one for each channel, choice and call. */
export class Detectors {
  private readonly parts: Record<Channel, Parts> = { text: new Map(), thinking: new Map(), "tool-args": new Map() };
  private countCall: ReturnType<typeof countCalls> | undefined;
  private readonly markup = trackMarkup();

  /** `allowsProgress` lets an answer or a file repeat itself for as long as it moves on. */
  constructor(
    private readonly options: Omit<DetectorOptions, "channel">,
    private readonly allowsProgress = false,
  ) {}

  push(channel: Channel, delta: string, key: number, tool?: string): Loop | undefined {
    let part = this.parts[channel].get(key);
    if (!part) {
      const loop = channel === "tool-args" && this.countCalls();
      if (loop) return loop;
      part = this.open(channel, key);
    }
    part.tool ??= tool;
    for (let at = 0; at < delta.length; ) {
      const splitsPair = delta.length > STEP_CHARS && (delta.codePointAt(at + STEP_CHARS - 1) ?? 0) > 0xffff;
      const text = delta.slice(at, at + STEP_CHARS + Number(splitsPair));
      at += text.length;
      part.chars += text.length;
      part.buffer.add(text);
      const found = part.detector.push(text);
      if (!found) continue;
      const verdict = { ...found, onset: found.onset + part.detectorStart };
      const loop = { channel, verdict, chars: part.chars, text: part.buffer.text(), lastDelta: delta.slice(0, at) };
      const mayGoOn = this.allowsProgress && channel !== "thinking" && part.chars < MAX_PROGRESSING_CHARS;
      if (!mayGoOn || !isProgressing(loop)) return loop;
      // A new detector goes on, since the text may still fall into a plain loop.
      part.detector = createLoopDetector({ ...this.options, channel });
      part.detectorStart = part.chars;
    }
    return undefined;
  }

  isCallCycling(): boolean {
    const text = [...this.parts["tool-args"].values()].at(-1)?.buffer.text().slice(-CYCLE_CHARS.window) ?? "";
    const sample = text.slice(-CYCLE_CHARS.sample);
    const second = text.indexOf(sample, text.indexOf(sample) + 1);
    return second > 0 && second < text.length - sample.length;
  }

  /** The loop of a channel that has ended in `count` copies of `unit`. */
  loopOf(channel: Channel, unit: string, count: number): Loop {
    const { buffer, chars = 0 } = [...this.parts[channel].values()].at(-1) ?? {};
    const text = buffer?.text() ?? "";
    const verdict = {
      signal: "server-abort",
      onset: Math.max(0, chars - unit.length * (count - 1)),
      unit,
      ratio: deflateRatio(text),
    };
    return { channel, verdict, chars, text, lastDelta: "" };
  }

  /** Lets go of all that is kept. Judging then starts afresh. */
  forget(): void {
    this.markup.add(this.parts.text.get(0)?.buffer.text() ?? "");
    for (const known of Object.values(this.parts)) known.clear();
    this.countCall = undefined;
  }

  /** Returns what the text has left open. */
  end(): MarkupState {
    this.forget();
    return this.markup.end();
  }

  private open(channel: Channel, key: number): Part {
    const buffer = createTextBuffer(KEPT_CHARS[channel], channel === "text" ? this.markup.add : undefined);
    const part = { detector: createLoopDetector({ ...this.options, channel }), buffer, chars: 0, detectorStart: 0 };
    const known = this.parts[channel].set(key, part);
    if (known.size > MAX_PARTS) known.delete(known.keys().next().value as number);
    return part;
  }

  /** A call is counted when the next begins. Where calls interleave, it may not be whole until later. */
  private countCalls(): Loop | undefined {
    for (const part of this.parts["tool-args"].values()) {
      const args = !part.isCounted && part.chars <= MAX_COMPARED_CHARS && tryParse(part.buffer.text());
      if (!isObject(args)) continue;
      part.isCounted = true;
      this.countCall ??= countCalls(this.options.leash ?? 1);
      const { signal, calls = [] } = this.countCall(part.tool ?? "", args) ?? {};
      if (!signal) continue;
      const text = calls.join("\n");
      const verdict = { signal, onset: 0, unit: calls[0] ?? "", ratio: deflateRatio(text) };
      return { channel: "tool-args", verdict, chars: text.length, text, lastDelta: "" };
    }
    return undefined;
  }
}
