/** The tokens of one request, by the kinds that are priced apart. No token is in two of them. */
export interface TokenUsage {
  input: number;
  /** With reasoning. */
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Anthropic's and OpenAI's rule of thumb for English text. */
const CHARS_PER_TOKEN = 4;

export const estimateTokens = (chars: number): number => Math.ceil(chars / CHARS_PER_TOKEN);

const countOf = (value: unknown): number => (typeof value === "number" && value > 0 ? value : 0);

/** Takes counts as a provider sent them. Returns nothing if it has counted no token at all. */
export function usageOf(counts: Partial<Record<keyof TokenUsage, unknown>> | undefined): TokenUsage | undefined {
  const usage = {
    input: countOf(counts?.input),
    output: countOf(counts?.output),
    cacheRead: countOf(counts?.cacheRead),
    cacheWrite: countOf(counts?.cacheWrite),
  };
  return Object.values(usage).some(Boolean) ? usage : undefined;
}

/** For providers whose count of the prompt includes its cached part, as OpenAI's and Google's do. */
export const usageOfPrompt = (
  prompt: unknown,
  output: unknown,
  cacheRead?: unknown,
  cacheWrite?: unknown,
): TokenUsage | undefined =>
  usageOf({ input: countOf(prompt) - countOf(cacheRead) - countOf(cacheWrite), output, cacheRead, cacheWrite });

/** An image is billed at about 1,500 tokens, however long its base64 is (Anthropic's docs, "Vision"). */
const IMAGE_CHARS = 1500 * CHARS_PER_TOKEN;
const ENCODED = /^(?:data:[^,]{0,80},)?[\w+/-]{200}/;
/** Deeper than any request. It also ends a cycle. */
const MAX_DEPTH = 24;

/** The characters of a request or a reply that a model reads or writes, for an estimate. It copies no text. */
export function charsOf(value: unknown, depth = 0): number {
  if (typeof value === "string") return value.length > IMAGE_CHARS && ENCODED.test(value) ? IMAGE_CHARS : value.length;
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return 1;
  let chars = 0;
  if (Array.isArray(value)) for (const item of value) chars += charsOf(item, depth + 1);
  else for (const key in value) chars += key.length + charsOf(value[key as keyof object], depth + 1);
  return chars;
}
