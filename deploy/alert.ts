import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { alertEnvironment, alertOf, failureOf, NOT_STARTED } from "../src/events/alert.ts";
import { entryFor } from "../src/events/audit.ts";
import type { OwnerChat } from "../src/openclaw/owner-chat.ts";
import { liveGatewayVariables } from "../src/openclaw/variables.ts";
import { chatWords, SEND_TIMEOUT_MS } from "../src/owner/delivery.ts";
import { redact } from "../src/redact/redact.ts";
import type { Settings } from "../src/settings/schema.ts";
import { lastAlertResult, noteAlertResult } from "../src/store/alert-result.ts";
import { liveStarts } from "../src/store/gateway-starts.ts";
import { outboxEntries } from "../src/store/kinds.ts";
import { loadSettings, settingsFile } from "../src/store/settings.ts";
import { orNothing } from "../src/util/errors.ts";
import { printable } from "../src/util/printable.ts";
import { isUnderSudo } from "./install/permission.ts";
import { example, type GatewayOptions, openclawCommand, profileOption, restartCommand, stateOf } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { CHECK_CHANNEL, chatInUse, chatName, commandAdvice, whyNobodyIsTold } from "./status/chat.ts";
import { paint, say } from "./terminal.ts";

/** `openclaw message send` takes several seconds to start. */
const TIMEOUT_SECONDS = 60;

/** A running gateway looks into the outbox every few seconds. */
const PICK_UP_MS = 15_000;

/** Goes the whole way of a real message: through the outbox and the running gateway. */
async function testChat(state: string, chat: OwnerChat): Promise<void> {
  const entry = entryFor({ event: "test" });
  say(printable(`Writing to ${chatName(chat)} through the gateway.`));
  outboxEntries.write(state, String(entry.id), { entry });
  const isWaiting = (): boolean => outboxEntries.changedAt(state, String(entry.id)) !== undefined;
  for (let waitedMs = 0; waitedMs < PICK_UP_MS + (isWaiting() ? 0 : 2 * SEND_TIMEOUT_MS); waitedMs += 100) {
    await sleep(100);
    const result = lastAlertResult(state, "chat", chatWords(chat));
    if (isWaiting() || !result || result.time < entry.time) continue;
    if (!result.failure) return say(paint("green", "The message was delivered."));
    throw new Refusal(printable(`The message was not delivered: ${result.failure}`), CHECK_CHANNEL);
  }
  outboxEntries.remove(state, String(entry.id));
  throw new Refusal("The gateway did not send the message.", "If the plugin is new, restart the gateway.");
}

async function testCommand(state: string, { command, format, perHour }: Settings["alert"]): Promise<void> {
  const variables = liveGatewayVariables(state)();
  const [program = "", ...args] = command;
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

async function test(options: GatewayOptions): Promise<void> {
  const state = stateOf(options);
  const { settings, problems } = loadSettings(state);
  for (const problem of problems) console.error(redact(problem, liveGatewayVariables(state)()));
  const gap = whyNobodyIsTold(state, settings, openclawCommand(options));
  if (gap) throw new Refusal(printable(`Nobody would be told of trouble: ${gap.cause}.`), printable(gap.next));

  const chat = chatInUse(state, settings);
  const hasCommand = settings.alert.command.length > 0;
  const canTryChat = chat && liveStarts(state).length > 0;
  const untried = "The chat can't be tried, since no guarded gateway is running.";
  if (!canTryChat && !hasCommand) {
    if (!chat) throw new Refusal('alert.chat is "none", and no alert command is set.', printable(commandAdvice(state)));
    throw new Refusal(untried, `Start it, or run: ${restartCommand(options)}`);
  }
  if (chat && !canTryChat) say(untried);
  // Both are tried, whichever fails.
  try {
    if (canTryChat) await testChat(state, chat);
  } catch (error) {
    if (!hasCommand || !(error instanceof Refusal)) throw error;
    console.error(`${error.message}\n${error.next}`);
    process.exitCode = 1;
  }
  if (hasCommand) await testCommand(state, settings.alert);
}

const EXAMPLE = example("llm-stream-guard alert test");

export const alertCommand = new Command("alert")
  .description("try the ways in which you are told of trouble")
  .addHelpText("after", EXAMPLE);

export const alertTestCommand = new Command("test")
  .description("send a test to the owner's chat and to alert.command, and exit with 1 if one fails")
  .addOption(profileOption())
  .addHelpText("after", EXAMPLE)
  .action(test);
