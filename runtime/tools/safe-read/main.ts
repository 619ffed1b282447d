#!/usr/bin/env node
import { CommanderError } from "commander";
import { codeOf, messageOf } from "../../../src/util/errors.ts";
import { UsageError, WRONG_USAGE } from "../limits.ts";
import { ownCommand } from "./advice.ts";
import { read } from "./read.ts";
import { parseRequest } from "./request.ts";

process.stdout.on("error", (error) => {
  // A reader such as `head` may leave early.
  if (codeOf(error) === "EPIPE") process.exit();
  console.error(`safe_read: can't write the output: ${messageOf(error)}`);
  process.exit(1);
});

try {
  const request = parseRequest(process.argv.slice(2), process.env);
  for (const { text, isError } of read(request, ownCommand(process.argv[1] ?? "safe_read", process.env.PATH))) {
    if (isError) {
      console.error(text.trimEnd());
      process.exitCode = 1;
    } else {
      process.stdout.write(text);
    }
  }
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    console.error(`safe_read: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? WRONG_USAGE : 1;
  }
}
