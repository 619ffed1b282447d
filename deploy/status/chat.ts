// Whether anyone would be told of trouble. `deploy` and `alert test` ask this too.
import { channelName } from "../../src/events/source.ts";
import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { chatFor, type OwnerChat } from "../../src/openclaw/owner-chat.ts";
import { obstacleInConfig } from "../../src/openclaw/plugin.ts";
import { chatWords } from "../../src/owner/delivery.ts";
import type { Settings } from "../../src/settings/schema.ts";
import { lastAlertResult } from "../../src/store/alert-result.ts";
import { settingsFile } from "../../src/store/settings.ts";
import { shellWord } from "../../src/util/printable.ts";
import type { Check, Remark } from "./section.ts";
import { info, ok, warning } from "./section.ts";

export const CHECK_CHANNEL =
  "Check that the channel is connected and that you have written to the bot, then run: llm-stream-guard alert test";

export const chatName = ({ channel, to }: OwnerChat): string => `${to} on ${channelName(channel)}`;

export const commandAdvice = (state: string): string =>
  `Put a command in ${settingsFile(state)}, such as: { alert: { command: ["/usr/bin/logger", "-t", "guard"], format: "text" } }`;

const setOwner = (openclaw: string, owner: string): string =>
  `${openclaw} config set commands.ownerAllowFrom ${shellWord(JSON.stringify([owner]))}`;

/** The chat that the plugin writes to, if the gateway starts the plugin. */
export const chatInUse = (state: string, { alert }: Settings): OwnerChat | undefined =>
  obstacleInConfig(state) ? undefined : chatFor(alert.chat, readGatewayConfig(state, process.env));

/** Gives nothing if someone is told, or if the owner has asked for no messages. `openclaw` is its command. */
export function whyNobodyIsTold(
  state: string,
  settings: Settings,
  openclaw: string,
): { cause: string; next: string } | undefined {
  const { chat, command } = settings.alert;
  if (command.length > 0 || chat === "none" || chatInUse(state, settings)) return undefined;
  const orCommand = `Set alert.command in ${settingsFile(state)}, or`;
  if (obstacleInConfig(state)) {
    const cause = "only the plugin can write to your chat, and no alert command is set";
    return { cause, next: `${orCommand} run: llm-stream-guard deploy --plugin` };
  }
  const cause = "openclaw.json names no owner on a chat channel, and no alert command is set";
  return {
    cause,
    next: `${orCommand} run this with your own channel and id: ${setOwner(openclaw, "telegram:123456789")}`,
  };
}

export const checkChat: Check = ({ state, settings, openclawCommand }) => {
  const chat = chatInUse(state, settings);
  const last = chat && lastAlertResult(state, "chat", chatWords(chat));

  function remarks(): Remark[] {
    const gap = whyNobodyIsTold(state, settings, openclawCommand);
    if (gap) return [warning(`nobody would be told of trouble: ${gap.cause}`, gap.next)];
    if (!chat) return [info(settings.alert.chat === "none" ? "none, as alert.chat asks" : "none go to a chat")];
    const text = `they go to ${chatName(chat)}`;
    const listing = "To change that, add their id to commands.ownerAllowFrom in openclaw.json, as CHANNEL:ID.";
    return [
      last?.failure
        ? warning(`the last one to ${chatName(chat)}, at ${last.time}, failed: ${last.failure}`, CHECK_CHANNEL)
        : ok(`${text}, ${last ? `the last at ${last.time}` : "and none has been sent yet"}`),
      ...(chat.mayCommand ? [] : [info("/guard doesn't answer there, so they name the host's commands", listing)]),
    ];
  }
  const facts = chat ? { ...chat, lastMessage: last } : null;
  return { name: "chat", title: "Messages to the owner", facts, remarks: remarks() };
};
