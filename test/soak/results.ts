// What is wrong with a command's result.

import { COMMAND_LIMIT } from "../../src/truncate/ends.ts";
import { NOTICE_BYTES, NOTICE_START } from "../../src/truncate/notice.ts";

const shown = (text) => JSON.stringify(text.length > 200 ? `${text.slice(0, 100)}…${text.slice(-100)}` : text);

export function flawOfExact({ error, output, end }, expected, expectedEnd = 0) {
  return error ?? ((output !== expected || end !== expectedEnd) && `it gave ${shown(output)} and ended with ${end}`);
}

/** For the output of `seq 1 LINES`. */
export function flawOfFlood({ error, output, end }, lines) {
  const hasEnds = output.startsWith("1\n2\n") && output.endsWith(`\n${lines}\n`);
  if (error || end !== 0 || !hasEnds) return error ?? `it gave ${shown(output)} and ended with ${end}`;
  const isCut = output.length <= COMMAND_LIMIT.bytes + NOTICE_BYTES && output.includes(NOTICE_START);
  return !isCut && `${output.length} characters were let through`;
}

export const flawOfKill = ({ error, output, end }) =>
  error ??
  ((end !== "SIGTERM" || !/LLM Stream Guard killed .*poison-pill/.test(output)) &&
    `it gave ${shown(output)} and ended with ${end}`);

/** Bash keeps whole seconds, so this spins for up to one less. It ends by itself, whatever becomes of the soak. */
export const spin = (seconds) => `while ((SECONDS < ${seconds})); do :; done`;
