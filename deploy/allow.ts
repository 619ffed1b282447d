import { Command } from "commander";
import { allow } from "../src/allow/allow.ts";
import { example, type GatewayOptions, profileOption, stateOf } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { say } from "./terminal.ts";

export const allowCommand = new Command("allow")
  .description("let the work that an event is about go on: a contained job, or a slowed run")
  .argument("<id>", "the event's id, as an alert or `llm-stream-guard events` shows it")
  .addOption(profileOption())
  .addHelpText("after", example("llm-stream-guard allow 3fa85f64"))
  .action(async (id: string, options: GatewayOptions) => {
    const { isAllowed, message } = await allow(stateOf(options), id);
    if (!isAllowed) throw new Refusal(message, "To list the events: llm-stream-guard events");
    say(message);
  });
