// Takes events from the outbox and writes to the owner's chat. No model has any part in it.
import { setTimeout as sleep } from "node:timers/promises";
import { createNamer } from "../events/names.ts";
import type { Outbox } from "../events/outbox.ts";
import type { OwnerChat } from "../openclaw/owner-chat.ts";
import { noteAlertResult } from "../store/alert-result.ts";
import { messageOf, orNothing } from "../util/errors.ts";
import { messageFor } from "./message.ts";
import { type Trouble, Troubles } from "./troubles.ts";

/** After a failure the next try waits this long, and twice as long after each further one. */
const RETRY_MS = { first: 10_000, longest: 600_000 };
export const SEND_TIMEOUT_MS = 30_000;

export interface DeliveryHost {
  state: string;
  outbox: Outbox;
  hostCommand: string;
  /** Asked for each message, since the config and the settings may change. */
  findChat(): OwnerChat | undefined;
  send(chat: OwnerChat, text: string): Promise<unknown>;
  /** A channel's error may quote its token, so this is given each one before it is stored. */
  redact(text: string): string;
  now(): number;
}

/** What identifies a chat in the record of the last delivery. */
export const chatWords = ({ channel, to }: OwnerChat): string[] => [channel, to];

/** Makes a function that sends the next message, if one is due. Don't call it again before it has finished. */
export function createDelivery(host: DeliveryHost): () => Promise<void> {
  const troubles = new Troubles(host.state);
  let retry = { failedAt: 0, waitMs: 0 };

  /** Returns whether the message went out. */
  async function tell(trouble: Pick<Trouble, "entry" | "times" | "firstAt">): Promise<boolean> {
    const chat = host.findChat();
    if (!chat) return false;
    const text = messageFor(
      { ...trouble, entry: createNamer(host.state)(trouble.entry) },
      { ...chat, hostCommand: host.hostCommand },
      host.now(),
    );
    const failure = await Promise.race([
      host.send(chat, text).then(
        () => undefined,
        (error) => host.redact(messageOf(error)),
      ),
      sleep(SEND_TIMEOUT_MS, `no answer in ${SEND_TIMEOUT_MS / 1000} s`, { ref: false }),
    ]);
    orNothing(() => noteAlertResult(host.state, "chat", chatWords(chat), failure));
    const waitMs = Math.min(RETRY_MS.longest, retry.waitMs * 2 || RETRY_MS.first);
    retry = { failedAt: host.now(), waitMs: failure === undefined ? 0 : waitMs };
    return failure === undefined;
  }

  return async () => {
    const entries = host.outbox.takeAll();
    for (const entry of entries) if (entry.event !== "test") troubles.add(entry);
    // Someone is waiting for the result of a test, so it is sent at once and never kept.
    for (const entry of entries) if (entry.event === "test") await tell({ entry, times: 1, firstAt: host.now() });
    if (Math.abs(host.now() - retry.failedAt) < retry.waitMs) return;
    const due = troubles.due(host.now());
    if (due && (await tell(due))) troubles.markTold(due, host.now());
  };
}
