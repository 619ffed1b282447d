// A turn's step in the form that the rule takes, with its results as they were before any cap.
import fs from "node:fs";
import path from "node:path";
import type { Step } from "../../turn/steps.ts";
import { orNothing } from "../../util/errors.ts";
import type { RunStep } from "./fingerprint.ts";

/** Comparing this much takes a few milliseconds. A longer output is compared by what the model saw of it. */
const MAX_LOG_BYTES = 256 * 1024;
const CUT_NOTICE = /\[TRUNCATED \d+ bytes, full at ([^\]\n]+)\]/;
/** What the gateway adds to a command's output, to say how it ended. */
const STATUS = /\n\n(?:\(Command|Command|Process) [^\n]*$/;

/** A command's flood is cut before the gateway gets it, so only its log has the whole. */
function uncut(text: string, logFolder: () => string): string {
  const file = CUT_NOTICE.exec(text)?.[1];
  // Any output can imitate a notice, and name any file.
  if (!file || !path.resolve(file).startsWith(logFolder() + path.sep)) return text;
  const stat = orNothing(() => fs.lstatSync(file));
  const whole = stat?.isFile() && stat.size <= MAX_LOG_BYTES && orNothing(() => fs.readFileSync(file, "utf8"));
  return whole ? whole + (STATUS.exec(text)?.[0] ?? "") : text;
}

/** `seconds` is the time from the model's reply to its last result. */
export const runStepOf = ({ calls, text, hasImage }: Step, seconds: number, logFolder?: () => string): RunStep => ({
  text,
  seconds: Math.max(seconds, ...calls.map(({ result }) => (result?.durationMs ?? 0) / 1000)),
  // A result without text has an image or a file, and one without arguments answers a call that is not at hand.
  hasImage: hasImage || calls.some(({ args, result }) => !result || args === undefined),
  calls: calls.map(({ name, args, result }) => ({
    name,
    args,
    result: result && logFolder ? uncut(result.text, logFolder) : result?.text,
    isError: result?.isError,
  })),
});
