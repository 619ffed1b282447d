import { createLoopDetector, type DetectorOptions } from "../detect/detector.ts";
import { deflateRatio } from "../detect/ratio.ts";
import type { Channel, LoopDetector, Verdict } from "../detect/verdict.ts";
import type { Hear, Prose } from "../dialect/dialect.ts";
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

export interface Cut {
  channel: Channel;
  verdict: Verdict;
  /** The channel's length at the verdict, and its latest text. */
  chars: number;
  text: string;
}

interface Part {
  detector: LoopDetector;
  buffer: TextBuffer;
  chars: number;
}

/** Judges the deltas of one attempt. */
export interface Judge {
  hear: Hear;
  cut?: Cut;
  /** What was heard since the caller last emptied these, up to the verdict. */
  heard: Record<Prose, string>;
  /** What the text has left open, once it is over. */
  markup(): MarkupState;
  /** Lets go of all that is kept. Judging then starts afresh. */
  forget(): void;
}

export function createJudge(options: Omit<DetectorOptions, "channel">): Judge {
  const parts: Record<Channel, Map<number, Part>> = { text: new Map(), thinking: new Map(), "tool-args": new Map() };
  const callCounts = new Map<string, number>();
  const markup = trackMarkup();
  let markupState: MarkupState | undefined;
  const readKeptMarkup = (): void => markup.add(parts.text.get(0)?.buffer.text() ?? "");

  function countCall({ buffer, chars }: Part): void {
    const unit = buffer.text();
    const count = (callCounts.get(unit) ?? 0) + 1;
    if (chars > MAX_COMPARED_CHARS || (count === 1 && callCounts.size >= MAX_CALLS_COMPARED)) return;
    // Where many calls interleave, this is only a piece of one.
    if (!isObject(tryParse(unit))) return;
    callCounts.set(unit, count);
    if (count < MAX_EQUAL_CALLS * (options.leash ?? 1)) return;
    const text = unit.repeat(count);
    const verdict = { signal: "equal-calls", onset: 0, unit, ratio: deflateRatio(text) };
    judge.cut = { channel: "tool-args", verdict, chars: text.length, text };
  }

  function openPart(channel: Channel, key: number): Part {
    const known = parts[channel];
    for (const [oldestKey, oldest] of known) {
      if (known.size < MAX_PARTS) break;
      known.delete(oldestKey);
      if (channel === "tool-args") countCall(oldest);
    }
    const buffer = createTextBuffer(KEPT_CHARS[channel], channel === "text" ? markup.add : undefined);
    const part = { detector: createLoopDetector({ ...options, channel }), buffer, chars: 0 };
    known.set(key, part);
    return part;
  }

  const judge: Judge = {
    heard: { thinking: "", text: "" },
    hear(channel, delta, key = 0) {
      if (delta === "" || judge.cut) return;
      const part = parts[channel].get(key) ?? openPart(channel, key);
      let at = 0;
      while (at < delta.length && !judge.cut) {
        const splitsPair = delta.length > STEP_CHARS && (delta.codePointAt(at + STEP_CHARS - 1) ?? 0) > 0xffff;
        const text = delta.slice(at, at + STEP_CHARS + Number(splitsPair));
        at += text.length;
        part.chars += text.length;
        part.buffer.add(text);
        const verdict = part.detector.push(text);
        if (verdict) judge.cut = { channel, verdict, chars: part.chars, text: part.buffer.text() };
      }
      if (channel !== "tool-args") judge.heard[channel] += delta.slice(0, at);
    },
    markup() {
      if (!markupState) readKeptMarkup();
      markupState ??= markup.end();
      return markupState;
    },
    forget() {
      readKeptMarkup();
      for (const known of Object.values(parts)) known.clear();
      callCounts.clear();
    },
  };
  return judge;
}
