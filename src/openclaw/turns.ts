// The messages that the gateway puts into a turn, in the user's or the model's name.

const CONTEXT_START = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>";
const CONTEXT_END = "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>";
/** What stands before the context in 2026.6. */
const CONTEXT_HEADER = "OpenClaw runtime context ";

/** Where a protocol allows no image in a result, it follows in a message of its own. */
export const carriesImages = (text: string): boolean =>
  /^(?:(?:Attached i|I)mage\(s\) from tool result|Tool result image:)/.test(text);

/** A reply of just one of these words is not delivered (`SILENT_REPLY_TOKEN` and `HEARTBEAT_TOKEN` in 2026.9.6). */
export const isSilentReply = (text: string): boolean => /^\W*(?:NO_REPLY|HEARTBEAT_OK)\W*$/i.test(text);

/** After an error with this code, 2026.9.6 neither retries nor falls back (`TERMINAL_ASSISTANT_ERROR_CODES`). */
export const NO_RETRY_ERROR_CODE = "PROVIDER_FAILURE_WITH_OUTPUT";

/** For servers that refuse a user's message right after a result. */
export const GATEWAY_BRIDGE = "I have processed the tool results.";

const opensOwnText = (text: string): boolean =>
  text.startsWith(CONTEXT_START) || text.startsWith(CONTEXT_HEADER) || carriesImages(text);

/** Some protocols join messages, so the person's words may stand before a context, after one, or between two. */
export function isGatewayMessage(text: string): boolean {
  const words = text.trim();
  if (!opensOwnText(words)) return false;
  if (!words.includes(CONTEXT_START)) return true;
  const parts = words.split(CONTEXT_END);
  return parts.pop() === "" && parts.every((part) => opensOwnText(part.trimStart()));
}

/** A heartbeat that a background command's end has woken (`buildExecEventPrompt` in 2026.9.6), or its stored form. */
export const isCommandFollowUp = (prompt: string): boolean =>
  /An async command (?:you ran earlier|completion event)|\[OpenClaw exec completion\]/.test(prompt);

/** Whether a heartbeat has nothing to say, if this is the call by which it tells (`heartbeat_respond` from 2026.6). */
export const isSilentHeartbeatCall = ({ name, args }: { name?: string; args?: unknown }): boolean | undefined =>
  name === "heartbeat_respond" ? /"notify":\s*false/.test(String(args)) : undefined;

/** The start of the system prompt under which the gateway has a conversation summarized, from 2026.3.28 to 2026.9.6. */
export const asksForSummary = (request: string): boolean =>
  request.includes("You are a context summarization assistant");

/** How a transcript has a heartbeat's prompt (`INTERNAL_WAKE_TRANSCRIPT_PROMPTS` in 2026.9.6, `HEARTBEAT_PROMPT` before). */
export const isStoredHeartbeat = (prompt: string): boolean =>
  /^(?:\[OpenClaw (?:heartbeat poll|exec completion|cron wake|session event)\]|Read HEARTBEAT\.md if it exists)/m.test(
    prompt,
  );

/** Under Tool Search and Code Mode, the tool is named only in the arguments. */
export const startsSubagent = ({ name, args }: { name?: string; args?: unknown }): boolean =>
  [name, args].some((text) => typeof text === "string" && text.includes("sessions_spawn"));
