#!/usr/bin/env node
import { VERSION } from "../../src/version.ts";
import { UsageError, WRONG_USAGE } from "../command-line.ts";
import { createDisplay } from "./display.ts";
import { openFullLog } from "./log.ts";
import { createOutputs } from "./outputs.ts";
import { HELP, parseRequest, type Request } from "./request.ts";
import { type Outcome, run } from "./run.ts";
import { failureToStart, verdictOn } from "./verdict.ts";

let hasReaderLeft = false;
let stopReading: () => void;
/** The command then gets SIGPIPE, as it would without this program. */
const readerLeft = new Promise<void>((resolve) => {
  stopReading = resolve;
});

const outputs = createOutputs({
  onReaderLeft() {
    hasReaderLeft = true;
    stopReading();
  },
  onLostOutput() {
    process.exitCode ||= 1;
  },
});

async function execute(request: Request): Promise<number> {
  const display = createDisplay(request.limits, openFullLog, outputs);
  let outcome: Outcome;
  try {
    outcome = await run(request, display.push, readerLeft);
  } catch (error) {
    const { exitCode, message } = failureToStart(error, request);
    console.error(`safe_exec: ${message}`);
    return exitCode;
  }
  const { exitCode, notes } = verdictOn(outcome, request);
  display.end(hasReaderLeft && outcome.signal === "SIGPIPE" ? [] : notes);
  return exitCode;
}

async function main(): Promise<void> {
  const request = parseRequest(process.argv.slice(2), process.env);
  if (typeof request === "string") outputs.out(request === "help" ? HELP : `${VERSION}\n`);
  else process.exitCode = (await execute(request)) || process.exitCode;
}

main().catch((error) => {
  if (!(error instanceof UsageError)) throw error;
  console.error(`safe_exec: ${error.message}\n(run safe_exec --help to see the options and an example)`);
  process.exitCode = WRONG_USAGE;
});
