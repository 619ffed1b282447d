// One real pipe for both of the command's outputs, which is what keeps them in order. Node's own "pipe" is a pair of
// sockets: it can't be shared, and a command can't open it again as /dev/stdout.
import { spawn } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import type { Readable } from "node:stream";

/** Hears each chunk, whose bytes are only good during the call. */
export type OnChunk = (chunk: Buffer) => void;

export interface Reader {
  /** Settles when no process holds the output open any more. */
  ended: Promise<void>;
  /** Stops reading, after taking what is waiting. Returns whether some process still holds the output open. */
  finish(): boolean;
  /** Stops reading at once, so that the next writer gets SIGPIPE. */
  close(): void;
}

export interface Pipe {
  readEnd: number;
  writeEnd: number;
}

/** What a pipe usually holds. After a read that fills its buffer, Node reads again without polling first. */
const READ_BYTES = 64 * 1024;
/** The most that a pipe can be made to hold, by Linux's default. */
const PIPE_CAPACITY_BYTES = 1024 * 1024;

/** The command's own PATH may have been narrowed. */
const systemEnv = (): NodeJS.ProcessEnv => ({ PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` });

async function pipeIn(folder: string): Promise<Pipe | undefined> {
  const name = path.resolve(folder, `safe_exec-${process.pid}-${Math.random().toString(36).slice(2)}`);
  const maker = spawn("mkfifo", ["-m", "600", name], { env: systemEnv(), stdio: "ignore" });
  if ((await new Promise((resolve) => maker.on("exit", resolve).on("error", resolve))) !== 0) return undefined;
  try {
    const readEnd = fs.openSync(name, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    return { readEnd, writeEnd: fs.openSync(name, fs.constants.O_WRONLY) };
  } catch {
    return undefined;
  } finally {
    fs.unlinkSync(name);
  }
}

/** The pipe has a name only for a moment, and takes no space. /dev/shm serves a container whose disk is read-only. */
export const makePipe = async (): Promise<Pipe | undefined> =>
  process.platform === "win32"
    ? undefined
    : ((await pipeIn(os.tmpdir())) ?? (await pipeIn("/dev/shm")) ?? pipeIn("/tmp"));

/** A server left in the background would die of SIGPIPE at its next line, so `cat` reads on for as long as it lives. */
function discardFrom(readEnd: number): void {
  spawn("cat", { stdio: [readEnd, "ignore", "ignore"], detached: true, cwd: "/", env: systemEnv() })
    .on("error", () => {})
    .unref();
}

export function readPipe(readEnd: number, onChunk: OnChunk): Reader {
  // One buffer for every read: a flood makes no garbage.
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const callback = (length: number): boolean => {
    onChunk(buffer.subarray(0, length));
    return true;
  };
  const options = { fd: readEnd, readable: true, writable: false, onread: { buffer, callback } };
  const socket = new net.Socket(options).resume();

  /** Whether a writer is left, once all that the command itself can have left in the pipe is read. */
  function drain(): boolean {
    for (let taken = 0; taken <= PIPE_CAPACITY_BYTES; ) {
      let length: number;
      try {
        length = fs.readSync(readEnd, buffer);
      } catch {
        return true; // EAGAIN: open, and empty.
      }
      if (length === 0) return false;
      callback(length);
      taken += length;
    }
    return true;
  }

  return {
    ended: new Promise((resolve) => socket.on("end", resolve).on("error", () => resolve())),
    finish() {
      const isHeld = !socket.destroyed && drain();
      if (isHeld) discardFrom(readEnd);
      socket.destroy();
      return isHeld;
    },
    close: () => void socket.destroy(),
  };
}

/** Where no pipe can be made, as on Windows: two streams, in the order in which they arrive. */
export function readStreams(streams: Readable[], onChunk: OnChunk): Reader {
  const close = (): void => {
    for (const stream of streams) stream.destroy();
  };
  const ends = streams.map((stream) => new Promise((resolve) => stream.on("data", onChunk).on("close", resolve)));
  return {
    ended: Promise.all(ends).then(() => {}),
    finish() {
      const isHeld = streams.some((stream) => !stream.destroyed);
      close();
      return isHeld;
    },
    close,
  };
}
