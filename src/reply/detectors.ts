import { createLoopDetector, type DetectorOptions } from "../detect/detector.ts";
import { deflateRatio } from "../detect/ratio.ts";
import type { Channel, LoopDetector, Verdict } from "../detect/verdict.ts";
import { isObject, tryParse } from "../json.ts";
import { type MarkupState, trackMarkup } from "./markup.ts";
import { createTextBuffer, type TextBuffer } from "./text-buffer.ts";

/** The latest text kept for a cut. The client has had the rest, except of a tool call, where this is the only copy. */
const KEPT_CHARS: Record<Channel, number> = { text: 16_000, thinking: 16_000, "tool-args": 1_000_000 };
/** A delta may be a whole reply, and is judged in steps so that it is cut where a slow one would be. */
const STEP_CHARS = 256;
/** Calls or choices followed at once. Each has its own detector, since fifty calls that look alike are no loop. */
const MAX_PARTS = 8;
/** But this many short calls that are exactly alike are one. */
const MAX_EQUAL_CALLS = 32;
const MAX_CALLS_COMPARED = 256;
const MAX_COMPARED_CHARS = 4096;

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
}

type Parts = Map<number, Part>;

/** The detectors of one attempt: one for each channel, choice and call. */
export class Detectors {
  private readonly options: Omit<DetectorOptions, "channel">;
  private readonly parts: Record<Channel, Parts> = { text: new Map(), thinking: new Map(), "tool-args": new Map() };
  private readonly callCounts = new Map<string, number>();
  private readonly markup = trackMarkup();

  constructor(options: Omit<DetectorOptions, "channel">) {
    this.options = options;
  }

  push(channel: Channel, delta: string, key: number): Loop | undefined {
    let part = this.parts[channel].get(key);
    if (!part) {
      const loop = this.makeRoom(channel);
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

  /** Lets go of all that is kept. Judging then starts afresh. */
  forget(): void {
    this.markup.add(this.parts.text.get(0)?.buffer.text() ?? "");
    for (const known of Object.values(this.parts)) known.clear();
    this.callCounts.clear();
  }

  /** Returns what the text has left open. */
  end(): MarkupState {
    this.forget();
    return this.markup.end();
  }

  private open(channel: Channel, key: number): Part {
    const buffer = createTextBuffer(KEPT_CHARS[channel], channel === "text" ? this.markup.add : undefined);
    const part = { detector: createLoopDetector({ ...this.options, channel }), buffer, chars: 0 };
    this.parts[channel].set(key, part);
    return part;
  }

  private makeRoom(channel: Channel): Loop | undefined {
    const known = this.parts[channel];
    const [oldest] = known;
    if (!oldest || known.size < MAX_PARTS) return undefined;
    known.delete(oldest[0]);
    return channel === "tool-args" ? this.countCall(oldest[1]) : undefined;
  }

  private countCall({ buffer, chars }: Part): Loop | undefined {
    const unit = buffer.text();
    const count = (this.callCounts.get(unit) ?? 0) + 1;
    if (chars > MAX_COMPARED_CHARS || (count === 1 && this.callCounts.size >= MAX_CALLS_COMPARED)) return undefined;
    // Where many calls interleave, this is only a piece of one.
    if (!isObject(tryParse(unit))) return undefined;
    this.callCounts.set(unit, count);
    if (count < MAX_EQUAL_CALLS * (this.options.leash ?? 1)) return undefined;
    const text = unit.repeat(count);
    const verdict = { signal: "equal-calls", onset: 0, unit, ratio: deflateRatio(text) };
    return { channel: "tool-args", verdict, chars: text.length, text, lastWords: "" };
  }
}
