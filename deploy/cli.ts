#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { codeOf, messageOf } from "../src/errors.ts";
import { VERSION } from "../src/version.ts";
import { demoCommand } from "./demo/demo.ts";
import { deployCommand } from "./deploy.ts";
import { Refusal } from "./refusal.ts";
import { reportCommand } from "./report/report.ts";
import { scanCommand } from "./scan/command.ts";
import { statusCommand } from "./status/status.ts";
import { uninstallCommand } from "./uninstall.ts";
import { watchdogCommand } from "./watchdog.ts";

const WRONG_USAGE = 2;

const program = new Command("llm-stream-guard")
  .description("Guards an OpenClaw gateway against looping models, floods of output and runaway commands.")
  .version(VERSION)
  .showHelpAfterError("(add --help to see the options and an example)")
  .exitOverride();

const COMMANDS = [
  deployCommand,
  statusCommand,
  reportCommand,
  scanCommand,
  uninstallCommand,
  watchdogCommand,
  demoCommand,
];
for (const command of COMMANDS) program.addCommand(command.copyInheritedSettings(program));

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    console.error(`llm-stream-guard: ${messageOf(error)}${error instanceof Refusal ? `\n${error.next}` : ""}`);
    process.exitCode = 1;
  }
}
