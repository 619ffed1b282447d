// Reads and rewrites single messages of the Codex app server (its schema, Codex 0.154.0).
import type { Json } from "../../json/json.ts";
import { type TokenUsage, usageOfPrompt } from "../../turn/usage.ts";

/** Codex sends it after each reply, once the reply's calls have their results. It may also repeat the last one. */
export const TOKEN_USAGE = "thread/tokenUsage/updated";

export const usageIn = (counts: Json): TokenUsage | undefined =>
  usageOfPrompt(counts?.inputTokens, counts?.outputTokens, counts?.cachedInputTokens, counts?.cacheWriteInputTokens);

export const turnIdOf = ({ params, result }: Json): unknown =>
  params?.turnId ?? params?.expectedTurnId ?? params?.turn?.id ?? result?.turnId;

/** A copy that names another turn. Text that happens to hold the id is left alone. */
export function withTurnId(message: Json, id: string): Json {
  const { params, result } = message;
  if (!params) return { ...message, result: { ...result, turnId: id } };
  const field = ["turnId", "expectedTurnId"].find((name) => params[name] !== undefined);
  return { ...message, params: { ...params, ...(field ? { [field]: id } : { turn: { ...params.turn, id } }) } };
}
