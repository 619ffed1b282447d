import { Command, InvalidArgumentError, Option } from "commander";
import { ADDED_ON_THE_WAY } from "../../../src/openclaw/exec.ts";
import { COMMAND_LIMIT, type Limit, less } from "../../../src/truncate/ends.ts";
import { VERSION } from "../../../src/util/version.ts";
import { bytesFrom } from "../limits.ts";
import type { Range } from "./range.ts";

export interface ReadRequest {
  names: string[];
  range: Range;
  skip: number;
  numbered: boolean;
  respectIgnore: boolean;
  budget: Limit;
}

/** Room for a title, some lines and the advice on how to continue. */
const MIN_BUDGET_BYTES = 512;

const MORE_HELP = `
A file or glob may end in a range of its own:
  FILE:10-20    lines 10 to 20        FILE:10      from line 10
  FILE:10+5     5 lines from line 10  FILE:-50     the last 50 lines

All files share one budget of 8,192 bytes and 200 lines. SAFE_READ_MAX_BYTES
replaces it with a budget in bytes alone.

Examples:
  safe_read --offset -50 server.log
  safe_read src/app.ts:120-180 'test/**/*.ts:1-20'`;

const wholeNumber =
  (expected: string, min: number) =>
  (text: string): number => {
    if (/^[+-]?\d{1,15}$/.test(text.trim()) && Number(text) >= min) return Number(text);
    throw new InvalidArgumentError(`Expected ${expected}.`);
  };

/** Throws a CommanderError once it has printed the help or a mistake, and a UsageError for a bad variable. */
export function parseRequest(args: string[], env: NodeJS.ProcessEnv): ReadRequest {
  const program = new Command("safe_read")
    .description("Shows files of any size within one budget, and says how to continue.")
    .argument("<file...>", "files, or globs in quotes")
    .option("--offset <line>", "the first line, from 1; -50 is the last 50", wholeNumber("a line number", -Infinity))
    .option("--limit <lines>", "how many lines of each file", wholeNumber("a number of lines, from 1", 1))
    .addOption(
      new Option("--cursor <byte>", "the first byte, to continue inside a line")
        .argParser(wholeNumber("a position in bytes, from 0", 0))
        .conflicts("offset"),
    )
    .option("--skip <files>", "leave out the first files, to continue a long list", wholeNumber("a number of files", 0))
    .option("--no-numbers", "leave out the line numbers")
    .option("--no-ignore", "let globs match what .gitignore leaves out")
    .version(VERSION)
    .addHelpText("after", MORE_HELP)
    .showHelpAfterError("(add --help to see the options and an example)")
    .exitOverride()
    .parse(args, { from: "user" });
  const { offset, cursor, limit, skip = 0, numbers, ignore } = program.opts();
  const bytes = bytesFrom(env, "SAFE_READ_MAX_BYTES", MIN_BUDGET_BYTES);
  return {
    names: program.args,
    range: { offset: offset === 0 ? 1 : offset, cursor, limit },
    skip,
    numbered: numbers,
    respectIgnore: ignore,
    budget: bytes ? { bytes, lines: Number.MAX_SAFE_INTEGER } : less(COMMAND_LIMIT, ADDED_ON_THE_WAY),
  };
}
