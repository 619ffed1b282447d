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
