#!/usr/bin/env node
import { VERSION } from "../../../src/util/version.ts";
import { UsageError, WRONG_USAGE } from "../limits.ts";
import { createDisplay } from "./display.ts";
import { exitFor, failureToStart } from "./exit.ts";
import { openFullLog } from "./log.ts";
import { createOutputs } from "./outputs.ts";
import { type ExecRequest, HELP, parseRequest } from "./request.ts";
import { type RunResult, run } from "./run.ts";

const outputs = createOutputs();

async function execute(request: ExecRequest): Promise<number> {
  const display = createDisplay(request.limits, openFullLog, outputs);
  let result: RunResult;
  try {
    // A reader that leaves gives the command SIGPIPE, as it would without this program.
    result = await run(request, display.push, outputs.readerLeft);
  } catch (error) {
    const { exitCode, message } = failureToStart(error, request);
    outputs.err(`safe_exec: ${message}\n`);
    return exitCode;
  }
  const { exitCode, notes } = exitFor(result, request);
  const isExpected = result.signal === "SIGPIPE" && (await outputs.flush()) === "reader-left";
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
