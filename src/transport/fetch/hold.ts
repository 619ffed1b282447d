import type { Frame } from "./frames.ts";

/** A gateway that sees nothing for long takes the model for dead. Its shortest usual timeout is 30 s. */
const MAX_HOLD_MS = 20_000;
/** A slow model's call that is plainly cycling waits on for its verdict, within the 120 s that a hosted one is allowed. */
const CYCLING = { everyMs: 1000, mostChecks: 90 };
const MAX_HELD_BYTES = 16 * 1024 * 1024;

/** Keeps a tool call's frames from the client until the call is whole, since some clients run half a call. */
export interface Hold {
  /** Takes a frame of an unfinished call. */
  add(frame: Frame): void;
  /** Lets the frames go although the call is unfinished. Its later frames then pass as they come. */
  giveUp(): void;
  /** Lets the frames go, because the call is whole or the stream is over. */
  release(): void;
  discard(): void;
  /** The client has part of a call. */
  hasLeaked: boolean;
}

export function createHold(forward: (frame: Frame) => void, onTimeout: () => void, isCycling: () => boolean): Hold {
  let frames: Frame[] = [];
  let bytes = 0;
  let timer: NodeJS.Timeout | undefined;

  function take(): Frame[] {
    const taken = frames;
    clearTimeout(timer);
    frames = [];
    bytes = 0;
    return taken;
  }

  function expireIn(ms: number, checksLeft: number): void {
    const expire = (): void =>
      checksLeft > 0 && isCycling() ? expireIn(CYCLING.everyMs, checksLeft - 1) : onTimeout();
    timer = setTimeout(expire, ms).unref();
  }

  const hold: Hold = {
    hasLeaked: false,
    add(frame) {
      if (hold.hasLeaked) return forward(frame);
      if (frames.length === 0) expireIn(MAX_HOLD_MS, CYCLING.mostChecks);
      frames.push(frame);
      bytes += frame.bytes.length;
      if (bytes > MAX_HELD_BYTES || frame.isUnjudged) hold.giveUp();
    },
    giveUp() {
      hold.hasLeaked = true;
      for (const frame of take()) forward(frame);
    },
    release() {
      hold.hasLeaked = false;
      if (frames.length > 0) for (const frame of take()) forward(frame);
    },
    discard: () => void take(),
  };
  return hold;
}
