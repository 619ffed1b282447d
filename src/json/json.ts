/** Parsed JSON from outside. Readers reach into it with `?.` and check the leaf that they use. */
// biome-ignore lint/suspicious/noExplicitAny: no static type is true of what a server or a user sent
export type Json = any;

export const isObject = (value: unknown): value is Record<string, Json> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const listOf = (value: unknown): Json[] => (Array.isArray(value) ? value : []);

export function tryParse(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
