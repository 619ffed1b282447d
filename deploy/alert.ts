import { spawn } from "node:child_process";
import { Command } from "commander";
import { alertEnvironment, alertOf, failureOf, NOT_STARTED } from "../src/events/alert.ts";
import { entryFor } from "../src/events/audit.ts";
import { liveGatewayVariables } from "../src/openclaw/variables.ts";
import { redact } from "../src/redact/redact.ts";
import { noteAlertResult } from "../src/store/alert-result.ts";
import { loadSettings, settingsFile } from "../src/store/settings.ts";
import { orNothing } from "../src/util/errors.ts";
import { printable } from "../src/util/printable.ts";
import { isUnderSudo } from "./install/permission.ts";
import { example, type GatewayOptions, profileOption, stateOf } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { paint, say } from "./terminal.ts";

/** `openclaw message send` takes several seconds to start. */
const TIMEOUT_SECONDS = 60;

async function test(options: GatewayOptions): Promise<void> {
  const state = stateOf(options);
  const { settings, problems } = loadSettings(state);
  const variables = liveGatewayVariables(state)();
  for (const problem of problems) console.error(redact(problem, variables));
  const { command, format, perHour } = settings.alert;
  const [program, ...args] = command;
  if (!program) {
    const sample = '{ alert: { command: ["/usr/bin/logger", "-t", "guard"], format: "text" } }';
    throw new Refusal("No alert command is set.", printable(`Put one in ${settingsFile(state)}, such as: ${sample}`));
  }

  const argument = alertOf(entryFor({ event: "test" }), format);
  say(printable(`Running ${redact(program, variables)} with this last argument:`), `  ${argument}`);
  const child = spawn(program, [...args, argument], {
    env: alertEnvironment(),
    stdio: ["ignore", "inherit", "inherit"],
  });
  const timer = setTimeout(() => child.kill("SIGKILL"), TIMEOUT_SECONDS * 1000);
  const ending = await failureOf(child).finally(() => clearTimeout(timer));
  const failure = child.killed ? `had not ended after ${TIMEOUT_SECONDS} s` : ending;
  // Under sudo the record would belong to root, and the gateway couldn't replace it.
  if (!isUnderSudo(process.env)) orNothing(() => noteAlertResult(state, "test", command, failure));
  if (failure) {
    const advice = 'Give its full path, and each argument as an item of its own: there is no shell, and no "~".';
    const next = failure === NOT_STARTED ? advice : printable(`Mend alert.command in ${settingsFile(state)}.`);
    throw new Refusal(printable(`${program} ${failure}.`), next);
  }
  say(paint("green", "The alert command ended well."));
  if (perHour === 0) say("But alert.perHour is 0, so the guard sends no alerts.");
}

const EXAMPLE = example("llm-stream-guard alert test");

export const alertCommand = new Command("alert")
  .description("try the command that alerts you")
  .addHelpText("after", EXAMPLE);

export const alertTestCommand = new Command("test")
  .description("run alert.command once with a test event, and exit with 1 if it fails")
  .addOption(profileOption())
  .addHelpText("after", EXAMPLE)
  .action(test);
