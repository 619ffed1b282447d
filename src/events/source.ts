// Names a piece of work as its owner knows it. The forms of session keys are from OpenClaw's docs/concepts/session.md.

import type { Caller, Trigger } from "../openclaw/caller.ts";
import { capitalized } from "../util/printable.ts";
import { shortName } from "./descriptor.ts";

/** Whose an event or a run is, as far as that is known. */
export interface WorkSource extends Caller {
  trigger?: Trigger;
  /** The name of its cron job. */
  job?: string;
  /** What people call its session. It is looked up for each listing, and is never stored with an event. */
  title?: string;
}

const DEFAULT_AGENT = "main";
/** CHANNEL[:ACCOUNT]:KIND:PEER, or direct:PEER where all channels share a person's session. */
const CHAT_KEY = /^(?:([\w-]+):(?:[^:]+:)?)?(direct|dm|group|channel):(.+?)(?::(?:topic|thread):.+)?$/;
const CHANNEL_NAMES: Record<string, string> = { whatsapp: "WhatsApp", imessage: "iMessage", msteams: "Teams" };

export const channelName = (id: string): string =>
  Object.hasOwn(CHANNEL_NAMES, id) ? String(CHANNEL_NAMES[id]) : capitalized(id);

function workIn(key: string, { trigger, job, title }: WorkSource): string {
  const [kind, id = ""] = key.split(":");
  const quoted = title && `"${shortName(title)}"`;
  if (kind === "subagent") return quoted ? `the subagent ${quoted}` : "a subagent";
  if (kind === "hook") return job ? `the webhook "${shortName(job)}"` : "a webhook";
  if (job) return `the job "${shortName(job)}"`;
  if (kind === "cron") return `the job ${id.slice(0, 8)}`;
  if (trigger === "heartbeat" || key.endsWith(":heartbeat")) return "the heartbeat";
  if (/^(openai|openresponses)(-user)?:/.test(key)) return "an API client";
  if (key === "main") return "the main chat";
  const [, channel, chat, peer] = CHAT_KEY.exec(key) ?? [];
  if (!chat) return `the session ${quoted ?? shortName(key)}`;
  const what = chat === "direct" || chat === "dm" ? "chat with" : chat;
  return `the ${channel ? `${channelName(channel)} ` : ""}${what} ${quoted ?? shortName(peer)}`;
}

/** Such as `the job "digest"` or `the Telegram chat with 7 of agent coder`. It quotes outside text, so escape it. */
export function sourceName(source: WorkSource): string | undefined {
  const agent = source.agent ? `agent ${shortName(source.agent)}` : undefined;
  if (!source.session) return agent;
  const work = workIn(String(source.session).replace(/^agent:[^:]+:/, ""), source);
  return agent && source.agent !== DEFAULT_AGENT ? `${work} of ${agent}` : work;
}
