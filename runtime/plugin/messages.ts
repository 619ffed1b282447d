// The plugin's service that writes to the owner's chat, through the gateway's own channels.

import { ALERT_PARTS } from "../../src/events/kinds/guard.ts";
import type { Json } from "../../src/json/json.ts";
import { chatFor, type OwnerChat } from "../../src/openclaw/owner-chat.ts";
import { createDelivery } from "../../src/owner/delivery.ts";
import { redactedStart } from "../../src/redact/redact.ts";
import { capitalized } from "../../src/util/printable.ts";
import type { Preload } from "../patches/patch.ts";
import type { PluginApi } from "./api.ts";
import { contextOf, hostCommandOf } from "./health.ts";
import { repeatEvery } from "./repeat.ts";

/** One message goes out in each round, which is within Telegram's limit of one a second to a chat. */
const ROUND_MS = 1500;
const MAX_FAILURE_CHARS = 300;

const configOf = (api: PluginApi): Json => api.runtime?.config?.current?.() ?? api.config;

async function send(api: PluginApi, { channel, to, accountId }: OwnerChat, text: string): Promise<unknown> {
  const channels = api.runtime?.channel;
  const adapter = await channels?.outbound?.loadAdapter(channel);
  if (adapter?.sendText) return adapter.sendText({ cfg: configOf(api), to, text, accountId });
  // OpenClaw 2026.3.28 has a function for each of its own channels instead, such as `telegram.sendMessageTelegram`.
  const sendMessage = channels?.[channel]?.[`sendMessage${capitalized(channel)}`];
  if (!sendMessage) throw new Error(`the gateway gives plugins no channel ${channel}`);
  return sendMessage(to, text, { accountId });
}

/** Returns what stops the service. */
export function startMessages(guard: Preload, api: PluginApi): () => void {
  const { state, outbox, settings, variables } = contextOf(guard);
  const deliver = createDelivery({
    state,
    outbox,
    hostCommand: hostCommandOf(guard),
    findChat: () => chatFor(settings().alert.chat, configOf(api)),
    send: (chat, text) => send(api, chat, text),
    redact: (text) => redactedStart(text, MAX_FAILURE_CHARS, variables()),
    now: Date.now,
  });
  return repeatEvery(ROUND_MS, deliver, (error) => guard.fault(ALERT_PARTS.chat, error));
}
