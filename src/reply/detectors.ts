import { createLoopDetector, type DetectorOptions } from "../detect/detector.ts";
import { deflateRatio } from "../detect/ratio.ts";
import type { Channel, LoopDetector, Verdict } from "../detect/verdict.ts";
import { isObject, tryParse } from "../json/json.ts";
import { countCalls } from "./call-counts.ts";
import { type MarkupState, trackMarkup } from "./markup.ts";
import { createTextBuffer, type TextBuffer } from "./text-buffer.ts";

/** The latest text kept for a cut. The client has had the rest, except of a tool call, where this is the only copy. */
const KEPT_CHARS: Record<Channel, number> = { text: 16_000, thinking: 16_000, "tool-args": 1_000_000 };
/** A delta may be a whole reply, and is judged in steps so that it is cut where a slow one would be. */
const STEP_CHARS = 256;
/** Calls or choices followed at once. Each has its own detector, since fifty calls that look alike are no loop. */
const MAX_PARTS = 8;
const MAX_COMPARED_CHARS = 4096;
/** A call is cycling when this many of its last characters have come twice before, within the window. */
const CYCLE_CHARS = { sample: 120, window: 1000 };

export interface Loop {
  channel: Channel;
  verdict: Verdict;
  /** The channel's length at the verdict, and its latest text. */
  chars: number;
  text: string;
  /** The last delta, as far as the verdict. */
  lastWords: string;
}

interface Part {
  detector: LoopDetector;
  buffer: TextBuffer;
  chars: number;
  isCounted?: boolean;
}

type Parts = Map<number, Part>;

/** The detectors of one attempt: one for each channel, choice and call. */
export class Detectors {
  private readonly options: Omit<DetectorOptions, "channel">;
  private readonly parts: Record<Channel, Parts> = { text: new Map(), thinking: new Map(), "tool-args": new Map() };
  private countCall: ReturnType<typeof countCalls> | undefined;
  private readonly markup = trackMarkup();

  constructor(options: Omit<DetectorOptions, "channel">) {
    this.options = options;
  }

  push(channel: Channel, delta: string, key: number): Loop | undefined {
    let part = this.parts[channel].get(key);
    if (!part) {
      const loop = channel === "tool-args" && this.countCalls();
      if (loop) return loop;
      part = this.open(channel, key);
    }
    for (let at = 0; at < delta.length; ) {
      const splitsPair = delta.length > STEP_CHARS && (delta.codePointAt(at + STEP_CHARS - 1) ?? 0) > 0xffff;
      const text = delta.slice(at, at + STEP_CHARS + Number(splitsPair));
      at += text.length;
      part.chars += text.length;
      part.buffer.add(text);
      const verdict = part.detector.push(text);
      if (verdict)
        return { channel, verdict, chars: part.chars, text: part.buffer.text(), lastWords: delta.slice(0, at) };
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
    return { channel, verdict, chars, text, lastWords: "" };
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
    const part = { detector: createLoopDetector({ ...this.options, channel }), buffer, chars: 0 };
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
      const { signal, calls = [] } = this.countCall(args) ?? {};
      if (!signal) continue;
      const text = calls.join("\n");
      const verdict = { signal, onset: 0, unit: calls[0] ?? "", ratio: deflateRatio(text) };
      return { channel: "tool-args", verdict, chars: text.length, text, lastWords: "" };
    }
    return undefined;
  }
}
