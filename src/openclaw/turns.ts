// The messages that the gateway puts into a turn, in the user's or the model's name.

const CONTEXT_START = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>";
const CONTEXT_END = "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>";
/** What stands before the context in 2026.6. */
const CONTEXT_HEADER = "OpenClaw runtime context ";

/** Where a protocol allows no image in a result, it follows in a message of its own. */
export const carriesImages = (text: string): boolean =>
  /^(?:(?:Attached i|I)mage\(s\) from tool result|Tool result image:)/.test(text);

/** For servers that refuse a user's message right after a result. */
export const GATEWAY_BRIDGE = "I have processed the tool results.";

/** Some protocols join messages, so the person's words may stand before or after the context. */
export function isGatewayMessage(text: string): boolean {
  const words = text.trim();
  if (!words.startsWith(CONTEXT_START) && !words.startsWith(CONTEXT_HEADER) && !carriesImages(words)) return false;
  return !words.includes(CONTEXT_START) || words.endsWith(CONTEXT_END);
}
