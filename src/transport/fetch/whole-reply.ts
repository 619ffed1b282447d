// A reply that is not streamed is one JSON document, with nothing to cut. Only its usage is read, from a copy.
import type { Dialect } from "../../dialect/dialect.ts";
import { tryParse } from "../../json/json.ts";
import type { AttemptReport } from "../../turn/layer.ts";
import { charsOf } from "../../turn/usage.ts";

/** Far more than the 128,000 tokens of the longest reply. A larger one is counted as a request, without its usage. */
const MAX_REPLY_BYTES = 8 * 1024 * 1024;

export const isWholeReply = (response: Response): boolean =>
  response.ok && response.body !== null && /^application\/json\b/i.test(response.headers.get("content-type") ?? "");

/** `copy` is a clone of the response. It never rejects. */
export async function reportOf(copy: Response, dialect: Dialect): Promise<AttemptReport> {
  const reader = (copy.body as ReadableStream<Uint8Array>).getReader();
  const chunks: Uint8Array[] = [];
  try {
    for (let bytes = 0; bytes <= MAX_REPLY_BYTES; bytes += chunks.at(-1)?.length ?? 0) {
      const { value } = await reader.read();
      if (value) chunks.push(value);
      else {
        const reply = tryParse(Buffer.concat(chunks).toString());
        // Ollama has its counts at the top.
        const usage = dialect.usageOf(reply?.usage ?? reply ?? {});
        return { outcome: "finished", usage, outputChars: charsOf(reply) };
      }
    }
    // This settles only once the caller is done with the original too.
    reader.cancel().catch(() => {});
  } catch {
    // The caller gets the same error from the original.
  }
  return { outcome: "failed", outputChars: 0 };
}
