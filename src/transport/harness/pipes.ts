// Shows a protocol all that goes through a harness's stdin and stdout. After a fault, everything passes unread.
import type { Readable, Writable } from "node:stream";
import type { Json } from "../../json/json.ts";
import { filterLines } from "./lines.ts";
import type { Link, Protocol } from "./protocol.ts";

export interface Pipes {
  stdin: Writable;
  stdout: Readable;
}

export function joinPipes(
  { stdin, stdout }: Pipes,
  open: (link: Link) => Protocol,
  { warn, ...host }: Omit<Link, "toGateway" | "toHarness" | "startRun">,
): void {
  const { write, end } = stdin;
  const { push } = stdout;
  let hasFailed = false;
  let hasEnded = false;

  const reader = (side: keyof Protocol) => (message: Json) => {
    try {
      return !hasFailed && protocol[side](message);
    } catch (error) {
      hasFailed = true;
      endRuns();
      warn(error);
      return false;
    }
  };
  const input = filterLines(reader("fromGateway"), (bytes) => stdin.writable && Reflect.apply(write, stdin, [bytes]));
  const output = filterLines(reader("fromHarness"), (bytes) => hasEnded || push.call(stdout, bytes));
  // Once the gateway has closed the harness, an unanswered interrupt is no fault.
  const warnWhileOpen = (error: unknown): void => {
    if (stdin.writable && !hasEnded) warn(error);
  };
  const openRuns = new Set<() => void>();
  const startRun: Link["startRun"] = (turn, stop) => {
    const endRun = host.guard.startRun(turn, stop);
    openRuns.add(endRun);
    return () => openRuns.delete(endRun) && endRun();
  };
  function endRuns(): void {
    for (const endRun of openRuns) endRun();
  }
  stdout.once("close", endRuns);
  const protocol = open({ ...host, toHarness: input.add, toGateway: output.add, startRun, warn: warnWhileOpen });

  stdin.write = (chunk: string | Uint8Array, ...rest: Json[]): boolean => {
    const encoding = typeof rest[0] === "string" ? (rest[0] as BufferEncoding) : undefined;
    const bytes = typeof chunk === "string" ? Buffer.from(chunk, encoding) : Buffer.from(chunk);
    // Written even when it is empty, since the writer waits for its callback.
    return Reflect.apply(write, stdin, [input.push(bytes), ...rest]);
  };
  stdin.end = (...args: Json[]): Writable => {
    const rest = input.end();
    if (rest.length > 0) Reflect.apply(write, stdin, [rest]);
    return Reflect.apply(end, stdin, args);
  };
  // The gateway pulls Claude's output with `read`, which wrapping `emit` would miss. `push` returns the back-pressure.
  stdout.push = (chunk: Buffer | null): boolean => {
    const bytes = chunk === null ? output.end() : output.push(chunk);
    const wantsMore = bytes.length === 0 || push.call(stdout, bytes);
    hasEnded ||= chunk === null;
    return chunk === null ? push.call(stdout, null) : wantsMore;
  };
}
