import { COMMAND_LIMIT } from "../../../src/truncate/ends.ts";
import { printable } from "../../../src/util/printable.ts";
import { bytesFrom, UsageError } from "../limits.ts";

export interface Limits {
  maxBytes: number;
  tailBytes: number;
  /** Neither variable is set, so a cut is also held to what the gateway passes on untouched. */
  isDefault: boolean;
}

export interface ExecRequest {
  command: string;
  args: string[];
  timeoutSeconds?: number;
  limits: Limits;
}

export const HELP = `Usage: safe_exec [--timeout <time>] [--] <command> [argument...]

Runs a command without a shell, and shows the start, the end and the first
errors of its output. When it has to cut, the whole is kept in a file.

Options:
  --timeout <time>  end the command and all that it started: 30, 1.5s, 10m, 2h
  -V, --version     output the version number
  -h, --help        display this help

Environment:
  SAFE_EXEC_MAX_BYTES   how much output to show (8192)
  SAFE_EXEC_TAIL_BYTES  how much of that comes from the end (2048)

It exits as the command did: with 128 + N after signal N, 127 if the command
was not found, 126 if it can't be run, and 124 after a timeout.

Examples:
  safe_exec npm test
  safe_exec --timeout 10m sh -c 'make && ./run-tests'
`;

const SECONDS_IN: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600 };
/** Node's timers reach 24.8 days. */
const MAX_TIMEOUT_SECONDS = 24 * 24 * 3600;
/** The cutter's split of head and tail, 3:1, which a smaller limit keeps. */
const DEFAULT_TAIL_BYTES = COMMAND_LIMIT.bytes / 4;

function parseTimeout(text = ""): number {
  const [, number, unit = "s"] = /^(\d+\.?\d*|\.\d+) ?(ms|s|m|h)?$/.exec(text.trim().toLowerCase()) ?? [];
  const seconds = Number(number) * (SECONDS_IN[unit] ?? 1);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new UsageError(
    `--timeout needs a time such as 30, 1.5s, 10m or 2h (at most 24 days), not "${printable(text)}"`,
  );
}

function parseLimits(env: NodeJS.ProcessEnv): Limits {
  const max = bytesFrom(env, "SAFE_EXEC_MAX_BYTES", 1);
  const tail = bytesFrom(env, "SAFE_EXEC_TAIL_BYTES", 0);
  const maxBytes = max ?? COMMAND_LIMIT.bytes;
  if (tail !== undefined && tail > maxBytes) {
    throw new UsageError(`SAFE_EXEC_TAIL_BYTES (${tail}) can't be more than SAFE_EXEC_MAX_BYTES (${maxBytes})`);
  }
  const tailBytes = tail ?? Math.min(DEFAULT_TAIL_BYTES, Math.floor(maxBytes / 4));
  return { maxBytes, tailBytes, isDefault: maxBytes === COMMAND_LIMIT.bytes && tailBytes === DEFAULT_TAIL_BYTES };
}

/** Parsed by hand: every command pays for this program's start, and all after the command's name is the command's. */
export function parseRequest(argv: string[], env: NodeJS.ProcessEnv): ExecRequest | "help" | "version" {
  const words = [...argv];
  let timeoutSeconds: number | undefined;
  while (words[0]?.startsWith("-")) {
    const option = words.shift() ?? "";
    if (option === "--") break;
    if (option === "-h" || option === "--help") return "help";
    if (option === "-V" || option === "--version") return "version";
    if (option === "--timeout") timeoutSeconds = parseTimeout(words.shift());
    else if (option.startsWith("--timeout=")) timeoutSeconds = parseTimeout(option.slice("--timeout=".length));
    else throw new UsageError(`unknown option ${printable(option)}`);
  }
  const [command, ...args] = words;
  if (!command) throw new UsageError("name a command to run");
  return { command, args, timeoutSeconds, limits: parseLimits(env) };
}
