// Splits a stream into frames that keep their bytes, so that they can go on exactly as they came.
import { DONE } from "../../dialect/dialect.ts";
import { type Json, tryParse } from "../../json/json.ts";

export type Format = "sse" | "ndjson";

/** A frame past this passes unjudged. Only generated images come near it. */
export const MAX_FRAME_BYTES = 4 * 1024 * 1024;

export interface Frame {
  /** What of it has not been handed out yet. Those of all frames together are the stream. */
  bytes: Uint8Array;
  /** Its data, if it has any, and that data parsed, if it is JSON. */
  payload?: string;
  event?: Json;
  /** Part or all of it has to go on without being judged first. */
  isUnjudged?: boolean;
}

export interface FrameSplitter {
  push(chunk: Uint8Array): void;
  /** Hands out the bytes of the unfinished frame, which is still parsed when it is whole. */
  drain(): Uint8Array;
  /** Takes what is left as the last frame. */
  end(): void;
}

const LF = 0x0a;
const CR = 0x0d;
const NOTHING = Buffer.alloc(0);
/** The fields that may stand before an event's data. */
const LEADING_FIELD = /^\uFEFF?(event|id|retry):/;

function parse(payload: string): Json {
  if (payload === DONE) return DONE;
  const event = tryParse(payload);
  return typeof event === "object" && event !== null ? event : undefined;
}

/**
 * An SSE frame ends with the line that completes its JSON, and takes along what blank lines have come. Waiting for
 * the blank line would delay text, and stall on servers that send none.
 */
export function splitFrames(format: Format, onFrame: (frame: Frame) => void): FrameSplitter {
  /** The chunk being read, or a copy of the unfinished frame with room to grow. */
  let buffer: Buffer = NOTHING;
  let length = 0;
  let frameStart = 0;
  let lineStart = 0;
  let handedOut = 0;
  let isOversize = false;
  let followsCR = false;
  let payload: string | undefined;
  let event: Json;

  /** Returns whether the line ends its frame. */
  function takeLine(line: string): boolean {
    if (format === "ndjson") {
      // RFC 7464 sequences put a record separator first.
      payload = (line.charCodeAt(0) === 0x1e ? line.slice(1) : line).trim() || undefined;
      event = payload && parse(payload);
      return true;
    }
    const dataAt = line.charCodeAt(0) === 0xfeff ? 1 : 0;
    if (!line.startsWith("data:", dataAt))
      return line === "" || (lineStart === frameStart && !LEADING_FIELD.test(line));
    const data = line.slice(dataAt + (line[dataAt + 5] === " " ? 6 : 5));
    // After a malformed line, one that is whole by itself starts afresh.
    event = payload === undefined || data[0] === "{" || data === DONE ? parse(data) : undefined;
    payload = payload === undefined || event ? data : `${payload}\n${data}`;
    return event !== undefined;
  }

  function finishFrame(end: number, whole?: Uint8Array): void {
    if (isOversize) payload = event = undefined;
    else if (!event && payload?.includes("\n")) event = parse(payload);
    const bytes = whole && handedOut === 0 && end === length ? whole : buffer.subarray(handedOut, end);
    const frame = { bytes, payload, event, isUnjudged: isOversize || handedOut > frameStart };
    frameStart = lineStart = handedOut = end;
    payload = event = undefined;
    isOversize = false;
    onFrame(frame);
  }

  function append(chunk: Uint8Array): void {
    if (length + chunk.length > buffer.length) {
      const grown = Buffer.allocUnsafeSlow(2 * (length + chunk.length));
      buffer.copy(grown, 0, 0, length);
      buffer = grown;
    }
    buffer.set(chunk, length);
    length += chunk.length;
  }

  /** Moves the unfinished frame to a buffer of its own: frames that were handed out still point into this one. */
  function keepRest(isOwnBuffer: boolean): void {
    if (length - frameStart > MAX_FRAME_BYTES || (isOversize && length > frameStart)) {
      isOversize = true;
      finishFrame(length);
      // So is the rest of its line.
      isOversize = true;
    }
    if (isOwnBuffer && frameStart === 0) return;
    buffer = frameStart === length ? NOTHING : Buffer.from(buffer.subarray(frameStart, length));
    length -= frameStart;
    lineStart -= frameStart;
    handedOut -= frameStart;
    frameStart = 0;
  }

  return {
    push(chunk) {
      const isOwnBuffer = length > 0;
      let at = length;
      if (isOwnBuffer) append(chunk);
      else {
        buffer = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
        length = chunk.length;
      }
      const filled = isOwnBuffer ? buffer.subarray(0, length) : buffer;
      let nextCR = filled.indexOf(CR, at);
      let nextLF = filled.indexOf(LF, at);
      while (nextLF >= 0 || nextCR >= 0) {
        const end = nextCR >= 0 && (nextCR < nextLF || nextLF < 0) ? nextCR : nextLF;
        const isRestOfCRLF = followsCR && end === lineStart && end === nextLF && lineStart > frameStart;
        isOversize ||= end - frameStart > MAX_FRAME_BYTES;
        const isLast = isOversize || (!isRestOfCRLF && takeLine(filled.toString("utf8", lineStart, end)));
        at = lineStart = end + 1;
        while (isLast && (filled[at] === LF || filled[at] === CR)) at++;
        followsCR = filled[at - 1] === CR;
        if (isLast) finishFrame(at, isOwnBuffer ? undefined : chunk);
        if (at === length) break;
        if (nextCR >= 0 && nextCR < at) nextCR = filled.indexOf(CR, at);
        if (nextLF >= 0 && nextLF < at) nextLF = filled.indexOf(LF, at);
      }
      keepRest(isOwnBuffer);
    },
    drain() {
      const bytes = buffer.subarray(handedOut, length);
      handedOut = length;
      return bytes;
    },
    end() {
      if (length === 0) return;
      if (lineStart < length) takeLine(buffer.toString("utf8", lineStart, length));
      finishFrame(length);
      keepRest(true);
    },
  };
}

/** A frame of the guard's own making. `payload` may stand in for an event that is unchanged. */
export function writeFrame(format: Format, namesEvents: boolean | undefined, event: Json, payload?: string): Buffer {
  const data = event === DONE ? DONE : (payload?.replaceAll("\n", " ") ?? JSON.stringify(event));
  if (format === "ndjson") return Buffer.from(event === DONE ? "" : `${data}\n`);
  const name = namesEvents && /^[\w.]+$/.test(event.type ?? "") ? `event: ${event.type}\n` : "";
  return Buffer.from(`${name}data: ${data}\n\n`);
}
