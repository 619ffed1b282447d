import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { guarded } from "../../../support/guarded.ts";
import { ANSWER, LOOP } from "../../../support/replies.ts";
import { ask, WIRES } from "../../../support/wires.ts";

const DIALECT = "openai-completions";
const loop = { blocks: [{ text: LOOP }] };

test("the second request has a new idempotency key, a true length, and the other headers as they were", async () => {
  const { url, fetch, requests } = await guarded([loop, { blocks: [{ text: ANSWER }] }]);
  const length = String(JSON.stringify(WIRES[DIALECT].request("Which port is it?")).length);
  const headers = { "Idempotency-Key": "first", "content-length": length, authorization: "Bearer k" };
  await (await ask(fetch, url, DIALECT, { headers })).text();
  expect(requests[1].headers).toMatchObject({
    authorization: "Bearer k",
    "content-length": String(requests[1].raw.length),
  });
  expect(requests[1].headers["idempotency-key"]).toMatch(/^[\da-f-]{36}$/);
});

test.each([
  ["a signed body", DIALECT, { headers: { authorization: "AWS4-HMAC-SHA256 Credential=a, Signature=b" } }],
  ["a digest", DIALECT, { headers: { "content-digest": "sha-256=:a:" } }],
  ["several choices", DIALECT, { body: JSON.stringify({ ...WIRES[DIALECT].request("Hi"), n: 2 }) }],
  [
    "a conversation that the server keeps",
    "openai-responses",
    { body: '{"model":"m","input":"Hi","conversation":"c"}' },
  ],
])("there is none for %s", async (_, dialect, init) => {
  const { url, fetch, requests, events } = await guarded([loop]);
  await (await ask(fetch, url, dialect, init)).text();
  expect({ asked: requests.length, events }).toMatchObject({ asked: 1, events: [{ outcome: "ended" }] });
});

test.each(["abort", "cancel"])("the caller's %s stops it, even before the provider answers", async (how) => {
  const { url, fetch, provider, requests } = await guarded([]);
  provider.script = (_, index) => (index === 0 ? loop : new Promise(() => {}));
  const controller = new AbortController();
  const reader = (await ask(fetch, url, DIALECT, { signal: controller.signal })).body.getReader();
  let text = "";
  const reading = (async () => {
    for (let read = await reader.read(); !read.done; read = await reader.read()) text += Buffer.from(read.value);
  })().catch(({ name }) => name);
  await vi.waitUntil(() => requests.length === 2, { timeout: 20_000 });
  await (how === "abort" ? controller.abort() : reader.cancel());
  expect(await reading).toBe(how === "abort" ? "AbortError" : undefined);
  expect(text).not.toContain("[DONE]");
  await requests[1].closed;
});

test("a caller that aborts gets its own reason, though the second attempt had broken before", async () => {
  const { url, fetch, provider, requests } = await guarded([]);
  provider.script = (_, index) => (index === 0 ? loop : { frames: [], hangs: true });
  const controller = new AbortController();
  const reader = (await ask(fetch, url, DIALECT, { signal: controller.signal })).body.getReader();
  for (let text = ""; !text.includes("Asked the model again"); ) text += Buffer.from((await reader.read()).value);
  provider.stop();
  await requests[1].closed;
  // Until the client has seen the reset.
  await sleep(100);
  controller.abort();
  await expect(reader.read()).rejects.toBe(controller.signal.reason);
});
