// The layer behind the real transports.
import { expect, test } from "vitest";
import { pause } from "../../../../src/layers/spend/pauses.ts";
import { findOrigin } from "../../../../src/openclaw/caller.ts";
import { createAgentTransport } from "../../../../src/transport/agent/agent.ts";
import { createFetchTransport } from "../../../../src/transport/fetch/fetch.ts";
import { Guard } from "../../../../src/turn/guard.ts";
import { charsOf } from "../../../../src/turn/usage.ts";
import { meterWith, PRICE } from "../../../support/spend.ts";
import { WIRES } from "../../../support/wires.ts";

const config = { models: { providers: { acme: { baseUrl: "http://127.0.0.1", models: [{ id: "m", cost: PRICE }] } } } };
const STREAM = [...WIRES["openai-completions"].frames([{ text: "Hello." }], "1")].join("");

function behindFetch(body, type, settings = {}) {
  const meter = meterWith(settings, { config });
  const sent = [];
  const guard = new Guard({ layers: [meter.layer], onFault: (_, error) => expect.soft(error).toBeUndefined() });
  const fetch = createFetchTransport(guard)(
    async () => sent[sent.push(new Response(body, { headers: { "content-type": type } })) - 1],
  );
  const post = (path, request, headers) =>
    fetch(`http://127.0.0.1${path}`, { method: "POST", headers, body: JSON.stringify({ model: "m", ...request }) });
  return { ...meter, guard, sent, post };
}

test.each([
  ["/v1/chat/completions", { usage: { prompt_tokens: 100, completion_tokens: 10 } }],
  ["/v1/responses", { usage: { input_tokens: 100, output_tokens: 10 } }],
  ["/v1/messages", { usage: { input_tokens: 100, output_tokens: 10 } }],
  ["/api/chat", { prompt_eval_count: 100, eval_count: 10 }],
])("a reply from %s that isn't streamed is counted, and arrives whole", async (path, reply) => {
  const { post, spent } = behindFetch(JSON.stringify(reply), "application/json");
  expect(await (await post(path, { stream: false })).json()).toEqual(reply);
  await expect.poll(async () => (await spent()).total).toMatchObject({ usd: 0.02, requests: 1, estimatedRequests: 0 });
});

test("a Claude sign-in is a subscription, and an API key at the same address is billed", async () => {
  const { post, spent } = behindFetch(STREAM, "text/event-stream");
  for (const key of ["sk-ant-oat01-x", "sk-ant-api03-x"])
    await (await post("/v1/chat/completions", { stream: true }, { authorization: `Bearer ${key}` })).text();
  expect((await spent()).total).toMatchObject({ usd: 0.02, subscriptionUsd: 0.02 });
});

test("in off, the caller gets the provider's own response", async () => {
  const { post, sent } = behindFetch(STREAM, "text/event-stream", { spend: { mode: "off" } });
  expect(await post("/v1/chat/completions", { stream: true })).toBe(sent[0]);
});

test("in fetch alone, a turn's limit counts its first request too, and no other turn's", async () => {
  const { post, sent } = behindFetch(STREAM, "text/event-stream", { spend: { turn: { requests: 3 } } });
  for (const turn of ["a", "b"]) {
    const messages = [{ role: "user", content: "Go on." }];
    for (let step = 0; step < 6; step++) {
      await (await post("/v1/chat/completions", { stream: true, messages })).text();
      const call = { id: turn + step, function: { name: "exec", arguments: "{}" } };
      messages.push({ role: "assistant", tool_calls: [call] }, { role: "tool", tool_call_id: call.id, content: "ok" });
    }
  }
  expect(sent).toHaveLength(6);
});

test("under a pause, a compaction is sent and a request that the Agent refuses is not counted", async () => {
  const { post, sent, context, settle, spent, guard } = behindFetch(STREAM, "text/event-stream");
  pause(context);
  await settle();
  const messages = [{ role: "system", content: "You are a context summarization assistant." }];
  await (await post("/v1/chat/completions", { stream: true, messages })).text();
  const refused = createAgentTransport(guard).wrap(() => expect.unreachable())({ id: "m" }, { messages: [] });
  expect((await refused.result()).content[0].text).toContain("the owner has paused");
  expect([sent.length, (await spent()).total.requests]).toEqual([1, 1]);
});

test.each([
  ["agent:main:main", {}, { trigger: "person" }],
  ["agent:main:main", { cronRunsByJobId: new Map([["j1", {}]]) }, { trigger: "cron", job: { id: "j1" } }],
  ["agent:main:hook:gmail:1", {}, { trigger: "cron" }],
  ["agent:main:subagent:1", {}, { trigger: "subagent", parent: "agent:main:telegram:direct:7" }],
])("a run in %s with %o", (sessionKey, owner, origin) => {
  const routingByRun = new Map([["run", { routing: { sessionKey }, owner: { deref: () => owner } }]]);
  const gateway = { [Symbol.for("openclaw.agentEvents.executionContext")]: { getStore: () => ({ routingByRun }) } };
  expect(findOrigin(gateway, "- Requester session: agent:main:telegram:direct:7.\n")).toMatchObject(origin);
});

test("an image counts as an image in an estimate, however long its base64", () => {
  const data = Buffer.alloc(3_000_000, 7).toString("base64");
  expect(charsOf([data, `data:image/png;base64,${data}`, "word ".repeat(4000)])).toBe(32_000);
});
