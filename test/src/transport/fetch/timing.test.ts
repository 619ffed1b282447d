import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { guardFetch } from "../../../../src/index.ts";
import { fetchOf } from "../../../support/guarded.ts";
import { LOOP, OPENING, prose } from "../../../support/replies.ts";
import { ask, WIRES } from "../../../support/wires.ts";

const HERE = "http://127.0.0.1";
const framesOf = (dialect, blocks) => [...WIRES[dialect].frames(blocks, "1")];

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A guarded stream that the test feeds by hand. After `start`, the client takes whatever it offers. */
async function fed(dialect, options) {
  let upstream;
  const body = new ReadableStream({
    start(controller) {
      upstream = controller;
    },
  });
  const native = async () => new Response(body, { headers: { "content-type": "text/event-stream" } });
  const response = await ask(guardFetch(native, { retries: 0, ...options }), HERE, dialect);
  const client = {
    text: "",
    response,
    async start() {
      for await (const chunk of response.body) client.text += Buffer.from(chunk);
    },
    async feed(frames, ms = 0) {
      for (const frame of frames) upstream.enqueue(Buffer.from(frame));
      await vi.advanceTimersByTimeAsync(ms);
    },
  };
  return client;
}

describe.each(["openai-completions", "openai-responses", "anthropic"])("a slow call in %s", (dialect) => {
  const frames = framesOf(dialect, [{ tool: "write", args: { content: `${prose(100)} ${LOOP}` } }]);

  test("is held for 20 s, then flows, and ends in a plain Error if it loops", async () => {
    const client = await fed(dialect);
    const ending = client.start().catch((error) => error);
    await client.feed(frames.slice(0, 10), 19_000);
    expect(client.text).not.toContain("write");
    await client.feed([], 1500);
    expect(client.text).toBe(frames.slice(0, 10).join(""));
    await client.feed(frames.slice(10, 11));
    expect(client.text).toBe(frames.slice(0, 11).join(""));
    await client.feed(frames.slice(11));
    expect(await ending).toMatchObject({ name: "Error", message: expect.stringContaining("HALLUCINATION_LOOP") });
    expect(frames.join("").startsWith(client.text)).toBe(true);
  });

  test("that the provider breaks off still arrives as far as it came", async () => {
    const part = frames.slice(0, 12);
    expect(await (await ask(guardFetch(fetchOf(part)), HERE, dialect)).text()).toBe(part.join(""));
  });
});

const frames = framesOf("openai-completions", [{ text: LOOP }]);

test("text goes on as it comes", async () => {
  const client = await fed("openai-completions");
  client.start();
  for (const [i, frame] of frames.slice(0, 5).entries()) {
    await client.feed([frame]);
    expect(client.text).toBe(frames.slice(0, i + 1).join(""));
  }
});

test("a slow, live stream stays guarded", async () => {
  const client = await fed("openai-completions");
  client.start();
  for (let at = 0; at < 2000 && !client.text.includes("[DONE]"); at += 20)
    await client.feed(frames.slice(at, at + 20), 45_000);
  expect(client.text).toContain("LLM Stream Guard");
});

test("an abandoned stream lets go of its timers and text within 30 s, and loses no byte", async () => {
  const kept = [];
  const client = await fed("openai-completions", { keep: (_, text) => void kept.push(text) });
  const reader = client.response.body.getReader();
  await client.feed(frames.slice(0, 20));
  for (let i = 0; i < 20; i++) client.text += Buffer.from((await reader.read()).value);
  await client.feed([], 30_000);
  expect(vi.getTimerCount()).toBe(0);
  reader.releaseLock();
  await Promise.all([client.start(), client.feed(frames.slice(20))]);
  expect(client.text.startsWith(frames.slice(0, 100).join(""))).toBe(true);
  expect(kept).toEqual([expect.not.stringContaining(OPENING)]);
});
