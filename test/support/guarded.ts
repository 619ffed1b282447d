import { onTestFinished } from "vitest";
import { guardFetch } from "../../src/index.ts";
import { inTurn, startProvider } from "./provider.ts";

/** A provider that gives these answers in turn, and a guarded fetch whose events and faults are collected. */
export async function guarded(answers, options = {}) {
  const provider = await startProvider(inTurn(...answers));
  const events = [];
  const faults = [];
  onTestFinished(({ expect }) => {
    provider.stop();
    if (!options.expectsFaults) expect(faults).toEqual([]);
  });
  const fetch = guardFetch(options.native ?? globalThis.fetch, {
    onEvent: (event) => events.push(event),
    onFault: (error) => faults.push(error),
    ...options,
  });
  return { provider, url: provider.url, requests: provider.requests, fetch, events, faults };
}

/** A fetch that answers from memory, in exactly these chunks. */
export const fetchOf =
  (chunks, type = "text/event-stream") =>
  async () =>
    new Response(ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk))), { headers: { "content-type": type } });
