#!/usr/bin/env node
import { VERSION } from "../../src/version.ts";
import { UsageError, WRONG_USAGE } from "../safe-limits.ts";
import { createDisplay } from "./display.ts";
import { openFullLog } from "./log.ts";
import { createOutputs } from "./outputs.ts";
import { HELP, parseRequest, type Request } from "./request.ts";
import { type Outcome, run } from "./run.ts";
import { failureToStart, verdictOn } from "./verdict.ts";

const outputs = createOutputs();

async function execute(request: Request): Promise<number> {
  const display = createDisplay(request.limits, openFullLog, outputs);
  let outcome: Outcome;
  try {
    // A reader that leaves gives the command SIGPIPE, as it would without this program.
    outcome = await run(request, display.push, outputs.readerLeft);
  } catch (error) {
    const { exitCode, message } = failureToStart(error, request);
    outputs.err(`safe_exec: ${message}\n`);
    return exitCode;
  }
  const { exitCode, notes } = verdictOn(outcome, request);
  const isExpected = outcome.signal === "SIGPIPE" && (await outputs.flush()) === "reader-left";
  display.end(isExpected ? [] : notes);
  return exitCode;
}

async function main(): Promise<number> {
  try {
    const request = parseRequest(process.argv.slice(2), process.env);
    if (typeof request !== "string") return await execute(request);
    outputs.out(request === "help" ? HELP : `${VERSION}\n`);
    return 0;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    outputs.err(`safe_exec: ${error.message}\n(run safe_exec --help to see the options and an example)\n`);
    return WRONG_USAGE;
  }
}

main().then(async (exitCode) => {
  const isOutputLost = (await outputs.flush()) === "lost";
  // Quicker than letting Node wind down, and no process that outlived a timeout can hold it up.
  process.exit(exitCode || Number(isOutputLost));
});
