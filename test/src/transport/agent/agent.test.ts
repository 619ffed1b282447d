import { expect, test } from "vitest";
import { createAgentTransport } from "../../../../src/transport/agent/agent.ts";
import { createFetchTransport } from "../../../../src/transport/fetch/fetch.ts";
import { RESUMING } from "../../../../src/turn/retry-note.ts";
import { guardWith } from "../../../support/guard.ts";
import { fetchOf } from "../../../support/guarded.ts";
import { ANSWER, LOOP, OPENING, prose, repeatsIn } from "../../../support/replies.ts";
import { readEvents, scriptedStream } from "../../../support/routes.mjs";
import { ask, WIRES } from "../../../support/wires.ts";

const [OPENAI, BEDROCK] = ["openai-chatgpt-responses", "bedrock-converse-stream"].map((api) => ({ id: "m", api }));
const user = (content) => ({ role: "user", content });
const write = (content, more) => ({ tool: "write", args: { content }, ...more });

function guarded(answers, { model = OPENAI, ...options } = {}) {
  const { send, requests } = scriptedStream(answers);
  const { guard, outcomes, faults } = guardWith(options);
  const transport = createAgentTransport(guard);
  const wrapped = transport.wrap(send);
  const call = (context = { messages: [user("Which port?")] }, options = {}) => wrapped(model, context, options);
  return { call, requests, outcomes, faults, guard, transport };
}

test("a healthy reply has the provider's own events and message, and its calls are heard", async () => {
  const blocks = [{ thinking: "Well." }, { text: prose(5000) }, write("x")];
  const calls = [];
  const { call, requests } = guarded([blocks], { layers: [{ onCall: (_, each) => calls.push(each) }] });
  const [context, seen, bare] = [{ messages: [user("Go.")] }, [], []];
  const result = await readEvents(call(context), (event) => seen.push(event));
  expect(result).toEqual(await readEvents(scriptedStream([blocks]).send(OPENAI), (event) => bare.push(event)));
  expect(seen.map(({ type, delta }) => [type, delta])).toEqual(bare.map(({ type, delta }) => [type, delta]));
  expect(requests[0].context).toBe(context);
  expect(calls).toMatchObject([{ name: "write", args: '{"content":"x"}' }]);
});

test("after a loop, the stored text is the streamed text, in the block where it began", async () => {
  const answers = [
    [{ thinking: "One." }, { text: LOOP }],
    [{ thinking: "Two." }, { text: ANSWER }, write("x")],
  ];
  const { call, requests, outcomes } = guarded(answers);
  const { text, message } = await readEvents(call(undefined, { temperature: 0 }));
  expect(message.content).toMatchObject([{ thinking: "" }, { text }, { thinking: "Two." }, { name: "write" }]);
  expect(requests.map(({ options }) => [options.signal.aborted, options.temperature])).toEqual([
    [true, 0],
    [false, 0.8],
  ]);
  expect(requests[1].context.messages.at(-1).content).toEqual([{ type: "text", text: RESUMING.note }]);
  expect(outcomes()).toEqual(["retried", "recovered"]);
});

test.each([
  ["loops too", [write(LOOP)]],
  ["fails", "HTTP 400"],
])("where the second attempt %s, the reply ends well and has no call", async (_, second) => {
  const { message } = await readEvents(guarded([[write("whole"), write(LOOP)], second]).call());
  expect(message).toMatchObject({
    stopReason: "stop",
    content: [{ text: expect.stringMatching(/another model\.\]$/) }],
  });
});

test("a call that the gateway has begun to run stays, and is not asked for again", async () => {
  const { call, requests } = guarded([[write("early", { async: true }), { text: LOOP }]]);
  const { message } = await readEvents(call());
  expect(message.content).toMatchObject([{ name: "write" }, { text: expect.stringMatching(/another model\.\]$/) }]);
  expect(requests).toHaveLength(1);
});

test("a failure of the first attempt, and the caller's abort of the second, reach the gateway", async () => {
  expect((await readEvents(guarded(["HTTP 429"]).call())).message).toMatchObject({ errorMessage: "HTTP 429" });
  const caller = new AbortController();
  const stream = guarded([[{ text: LOOP }], [{ text: `Again ${prose(5000)}` }]]).call(undefined, {
    signal: caller.signal,
  });
  const { message } = await readEvents(stream, ({ delta }) => delta === "Again" && caller.abort());
  expect(message.stopReason).toBe("aborted");
});

test("a caller that wants only the message gets it", async () => {
  const { content } = await guarded([[{ text: LOOP }], [{ text: ANSWER }]])
    .call()
    .result();
  expect(content[0].text).toContain(ANSWER);
});

test("an observed loop, and one that the guard fails on, go on whole", async () => {
  const observing = guarded([[{ text: LOOP }]], { settings: { mode: "observe" } });
  const failing = guarded([[{ text: LOOP }]], { expectsFaults: true });
  failing.guard.judgeReply = () => expect.unreachable("sabotage");
  for (const { call } of [observing, failing]) expect((await readEvents(call())).message.content[0].text).toBe(LOOP);
  expect([observing.outcomes(), failing.faults.length]).toEqual([["observed"], 1]);
});

async function nextRequest(model) {
  const { call, requests } = guarded([[{ text: LOOP }], [{ thinking: "Two." }, { text: ANSWER }, write("x")]], {
    model,
  });
  const { message } = await readEvents(call());
  const result = { role: "toolResult", toolCallId: message.content.at(-1).id, content: [] };
  await readEvents(call({ messages: [user("Which port?"), message, result] }));
  expect(repeatsIn(message)).toBeGreaterThan(10);
  return requests.map(({ context }) => context.messages);
}

test("OpenAI gets a reply that was cut back as plain text, without its loop", async () => {
  const [, , [, reply, result]] = await nextRequest(OPENAI);
  expect(reply.content).toEqual([
    { type: "text", text: expect.stringContaining(OPENING) },
    expect.objectContaining({ id: "call_2" }),
  ]);
  expect([repeatsIn(reply) <= 3, result.toolCallId]).toEqual([true, "call_2"]);
});

test("signed thinking goes back after the very messages that it was written after", async () => {
  const [, asked, next] = await nextRequest(BEDROCK);
  const wordsOf = (messages) => messages.map(({ role, content }) => ({ role, content }));
  expect(wordsOf(next.slice(0, 3))).toEqual(wordsOf(asked));
  expect(next[3].content).toMatchObject([{ thinking: "Two." }, { text: ANSWER }, { name: "write" }]);
});

test("the layers edit copies, and never the gateway's own messages and tools", async () => {
  const shorten = (_, request) => !request.turns()[0][0].calls[0].result.replace("short");
  const { call, requests } = guarded([[{ text: ANSWER }]], {
    layers: [{ editRequest: shorten }],
  });
  const tools = ["web_fetch", "edit"].map((name) => ({ name, parameters: { type: "object", properties: {} } }));
  const context = { messages: [{ role: "toolResult", content: [{ type: "text", text: "long" }] }], tools };
  const before = structuredClone(context);
  await readEvents(call(context));
  const [{ context: sent }] = requests;
  expect(context).toEqual(before);
  expect(sent.messages[0].content[0].text).toBe("short");
  expect(Object.keys(sent.tools[0].parameters.properties)).toEqual(["excludeFromContext"]);
  expect(sent.tools[1]).toBe(tools[1]);
});

test("a layer that ends the run is the reply, and nothing is sent", async () => {
  const { call, requests } = guarded([], {
    layers: [{ beforeRequest: () => ({ ending: "Enough." }) }],
  });
  expect(await readEvents(call())).toMatchObject({ text: "Enough.", message: { content: [{ text: "Enough." }] } });
  expect(requests).toEqual([]);
});

test("a stream that turns out to pass fetch is decided on once, and is judged once", async () => {
  let passed = 0;
  const { guard, transport, outcomes } = guarded([], { layers: [{ beforeRequest: () => void passed++ }] });
  const native = fetchOf([...WIRES["openai-responses"].frames([{ text: LOOP }], "1")]);
  const fetch = createFetchTransport(guard, transport.outerRequest)(native);
  async function send(...args) {
    await (await ask(fetch, "http://127.0.0.1", "openai-responses")).text();
    return scriptedStream([[{ text: LOOP }]]).send(...args);
  }
  await readEvents(transport.wrap(send)(OPENAI, { messages: [] }));
  expect([passed, outcomes()]).toEqual([1, ["retried", "ended"]]);
});

test.each([
  ["WebSocket", OPENAI, (temperature) => ({ temperature })],
  ["Bedrock", BEDROCK, (temperature) => ({ inferenceConfig: { temperature } })],
])("on %s, a temperature that the config has pinned is raised in the second payload", async (_, model, payloadOf) => {
  const { call, requests } = guarded([[{ text: LOOP }], [{ text: ANSWER }]], { model });
  const seen = [];
  await readEvents(call(undefined, { onPayload: (payload) => void seen.push(payload) }));
  for (const { options } of requests) options.onPayload(payloadOf(0));
  expect(seen).toEqual([payloadOf(0), payloadOf(0.8)]);
});

test.each([
  ["heartbeat", ANSWER],
  ["cron", ANSWER],
  ["person", "NO_REPLY"],
])("after a cut, a %s's stored reply is %s alone", async (trigger, text) => {
  const { message } = await readEvents(guarded([[{ text: LOOP }], [{ text }]], { trigger }).call());
  expect(message).toMatchObject({ stopReason: "stop", content: [{ text }] });
});

test("a job's failure has a code that stops retries, and words that quote nothing of the run", async () => {
  const layers = [{ beforeRequest: () => ({ ending: "It called `curl` and got 429 rate limit." }) }];
  const { message } = await readEvents(guarded([], { trigger: "cron", layers }).call());
  expect(message).toMatchObject({ stopReason: "error", errorCode: "PROVIDER_FAILURE_WITH_OUTPUT" });
  expect(message.errorMessage).toMatch(/^LLM Stream Guard [^`\d]*$/);
});
