#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { liveGatewayVariables } from "../src/openclaw/variables.ts";
import { redact } from "../src/redact/redact.ts";
import { codeOf, messageOf } from "../src/util/errors.ts";
import { VERSION } from "../src/util/version.ts";
import { alertCommand as alert, alertTestCommand as alertTest } from "./alert.ts";
import { allowCommand as allow } from "./allow.ts";
import { demoCommand as demo } from "./demo/demo.ts";
import { deployCommand as deploy } from "./deploy.ts";
import { eventsCommand as events } from "./events/events.ts";
import { aimedAt, type GatewayOptions, stateOf } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { reportCommand as report } from "./report/report.ts";
import { runsCommand as runs, stopCommand as stop } from "./runs.ts";
import { scanCommand as scan } from "./scan/command.ts";
import { pauseCommand as pause, resumeCommand as resume, spendCommand as spend } from "./spend-commands.ts";
import { statusCommand as status } from "./status/status.ts";
import { uninstallCommand as uninstall } from "./uninstall.ts";
import { watchdogCommand as watchdog } from "./watchdog.ts";

const WRONG_USAGE = 2;

const program = new Command("llm-stream-guard")
  .description("Guards an OpenClaw gateway against runaway spend, loops, floods of output and runaway commands.")
  .version(VERSION)
  .showHelpAfterError("(add --help to see the options and an example)")
  .exitOverride();

for (const command of [
  deploy,
  status,
  spend,
  pause,
  resume,
  runs,
  stop,
  report,
  events,
  allow,
  scan,
  alert,
  uninstall,
  watchdog,
  demo,
])
  program.addCommand(command.copyInheritedSettings(program));
alert.addCommand(alertTest.copyInheritedSettings(program));

let options: GatewayOptions = {};
program.hook("preAction", (_, command) => {
  options = command.opts();
});

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    console.error(
      `llm-stream-guard: ${redact(messageOf(error), liveGatewayVariables(stateOf(options))())}${error instanceof Refusal ? `\n${aimedAt(options, error.next)}` : ""}`,
    );
    process.exitCode = 1;
  }
}
