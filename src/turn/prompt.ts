// Finds a turn's prompt. `texts` has the text of each of the user's messages, and "" for each other message.
import { isGatewayMessage } from "../openclaw/turns.ts";

const lastWritten = (texts: string[]): number =>
  Math.max(
    0,
    texts.findLastIndex((text) => text !== "" && !isGatewayMessage(text)),
  );

const joinFrom = (texts: string[], first: number): string => texts.slice(first).filter(Boolean).join("\n");

/**
 * The user's latest message, with the gateway's context for it. OpenClaw 2026.9.6 moves that context behind the turn's
 * tool results (`relocateCurrentRuntimeContextCarrierToTail`).
 */
export const latestMessage = (texts: string[]): string => joinFrom(texts, lastWritten(texts));

/** The same, with the user's messages right before it, to which the model has not replied. */
export const latestPrompt = (texts: string[]): string => joinFrom(texts, texts.lastIndexOf("", lastWritten(texts)) + 1);
