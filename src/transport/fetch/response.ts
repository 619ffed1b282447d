import type { Format } from "./frames.ts";

/** On an init or a response that a guard has taken, so that a request which passes two is guarded once. */
export const GUARDED = Symbol.for("llm-stream-guard.guarded");

/**
 * The format of a response that is worth watching. Where the request `asked` for a stream, the label doesn't decide:
 * some servers give none, or a wrong one, and the gateway reads those streams all the same.
 */
export function formatOf(response: Response, asked: Format | undefined): Format | undefined {
  if (!response.ok || !response.body || GUARDED in response) return undefined;
  const type = response.headers.get("content-type")?.split(";")[0]?.trim().toLowerCase();
  if (type === "text/event-stream") return "sse";
  return type === "application/x-ndjson" || type === "application/stream+json" ? "ndjson" : asked;
}

export function isByteStream(body: ReadableStream): boolean {
  try {
    body.getReader({ mode: "byob" }).releaseLock();
    return true;
  } catch {
    return false;
  }
}

/** Gives a rebuilt response, and its clones, what the constructor can't set. */
function dressAs(original: Response, rebuilt: Response): Response {
  const { clone } = Object.getPrototypeOf(rebuilt) as Response;
  const own = (value: unknown): PropertyDescriptor => ({ value, configurable: true });
  return Object.defineProperties(rebuilt, {
    url: own(original.url),
    redirected: own(original.redirected),
    type: own(original.type),
    statusText: own(original.statusText),
    headers: own(original.headers),
    clone: { ...own(() => dressAs(original, clone.call(rebuilt))), writable: true },
    [GUARDED]: own(true),
  });
}

/** The same response with another body, in the class of the fetch that made it. */
export function withStream(original: Response, stream: ReadableStream<Uint8Array>): Response {
  const Class = original.constructor as typeof Response;
  return dressAs(original, new Class(stream, { status: original.status, headers: original.headers }));
}
