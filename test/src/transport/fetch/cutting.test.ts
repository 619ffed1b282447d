import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { guardFetch } from "../../../../src/index.ts";
import { MAX_FRAME_BYTES } from "../../../../src/transport/fetch/frames.ts";
import { cutAt, cuts } from "../../../support/chunks.ts";
import { CLIENTS } from "../../../support/clients.ts";
import { fetchOf, guarded } from "../../../support/guarded.ts";
import { LOOP, OPENING, prose, UNIT } from "../../../support/replies.ts";
import { ask, data, WIRES } from "../../../support/wires.ts";

const REASON = "HALLUCINATION_LOOP_DETECTED_BY_ENTROPY_BREAKER";
const HERE = "http://127.0.0.1";
const DIALECT = "openai-completions";
const loop = { blocks: [{ text: LOOP }] };

describe.each(Object.keys(WIRES))("%s", (dialect) => {
  const streamOf = (blocks) => [...WIRES[dialect].frames(blocks, "1")].join("");
  const through = async (chunks) =>
    (await ask(guardFetch(fetchOf(chunks, WIRES[dialect].type), { retries: 0 }), HERE, dialect)).text();

  test("a healthy stream is unchanged however it is split", async () => {
    const text = streamOf([{ thinking: prose(60) }, { text: prose(90, 2) }, { tool: "ls", args: { path: "é" } }]);
    await fc.assert(
      fc.asyncProperty(cuts, async (at) => void expect(await through(cutAt(Buffer.from(text), at))).toBe(text)),
      { numRuns: 20 },
    );
  });

  test("a cut falls on the same frame however the stream is split", async () => {
    const bytes = Buffer.from(streamOf([{ text: LOOP.slice(0, 5000) }]));
    const timeless = (text) => text.replace(/"created_at":"[^"]*"/g, "");
    const whole = timeless(await through([bytes]));
    expect(whole).toContain("LLM Stream Guard");
    for (const sizes of [[97], [1, 700, 3, 1500]]) expect(timeless(await through(cutAt(bytes, sizes)))).toBe(whole);
  });
});

test("upstream is aborted with the breaker's reason", async () => {
  const signals = [];
  const native = (input, init) => signals.push(init.signal) && fetch(input, init);
  const { url, fetch: guardedFetch } = await guarded([loop], { native });
  await (await ask(guardedFetch, url, DIALECT)).text();
  expect(signals.map(({ reason }) => reason.message)).toEqual([REASON, REASON]);
});

test.each([
  ["reasoning", { reasoning: UNIT }, "thinking"],
  ["reasoning_text", { reasoning_text: UNIT }, "thinking"],
  ["reasoning_details", { reasoning_details: [{ type: "reasoning.text", text: UNIT }] }, "thinking"],
  ["thinking parts", { content: [{ type: "thinking", thinking: [{ type: "text", text: UNIT }] }] }, "thinking"],
  ["text beside an empty tool_calls", { content: UNIT, tool_calls: [], reasoning_content: null }, "text"],
  ["function_call", { function_call: { arguments: UNIT } }, "tool-args"],
])("a compatible server's %s is judged", async (_, delta, channel) => {
  const { url, fetch, events } = await guarded([{ frames: Array(1000).fill(data({ choices: [{ delta }] })) }], {
    retries: 0,
  });
  await (await ask(fetch, url, DIALECT)).text();
  expect(events).toMatchObject([{ channel, outcome: "ended" }]);
});

test("reasoning that a server sends in two fields counts once", async () => {
  const twice = (frames) =>
    frames.map((frame) => frame.replace(/"reasoning_content":(".*?")}/, '"reasoning_content":$1,"reasoning":$1}'));
  const blocks = [{ thinking: LOOP }];
  const { url, fetch, events } = await guarded([{ blocks }, { blocks, edit: twice }], { retries: 0 });
  for (const _ of [1, 2]) await (await ask(fetch, url, DIALECT)).text();
  expect(events[1].chars).toBe(events[0].chars);
});

test("a reply that comes as one frame keeps its beginning", async () => {
  const frames = [data({ candidates: [{ content: { parts: [{ text: LOOP }] }, finishReason: "STOP" }] })];
  const { url, fetch } = await guarded([{ frames }], { retries: 0 });
  const { text } = await CLIENTS.google(url, fetch);
  expect([text.startsWith(OPENING), text.length < 8000]).toEqual([true, true]);
});

test.each([
  ["a code fence", "````sh\n", "\n````\n\n["],
  ["a think tag", "<think>", "\n</think>\n\n["],
  ["a fence that began long before", `~~~\n${prose(40_000)}`, "\n~~~\n\n["],
  ["nothing that is closed already", "<think>a</think>\n```\nb\n```\n", "\n\n["],
])("the notice closes %s", async (_, opening, closing) => {
  const { url, fetch, events } = await guarded([{ blocks: [{ text: opening + LOOP }] }], { retries: 0 });
  const { text } = await CLIENTS[DIALECT](url, fetch);
  expect(text.slice(events[0].chars, text.indexOf("LLM Stream Guard"))).toBe(closing);
});

test("malformed and oversize frames pass, and the stream stays guarded", async () => {
  const huge = data({ choices: [{ delta: { content: "a".repeat(MAX_FRAME_BYTES) } }] });
  const odd = ["data: {oops\n\n", data({ choices: [null, 7, { delta: { tool_calls: 5 } }] }), huge];
  const { url, fetch } = await guarded([{ ...loop, edit: ([first, ...rest]) => [first, ...odd, ...rest] }], {
    retries: 0,
  });
  const text = await (await ask(fetch, url, DIALECT)).text();
  expect([text.includes(odd.join("")), text.includes("LLM Stream Guard")]).toEqual([true, true]);
});

test("a stream with no content type is guarded at a model's address", async () => {
  const { url, fetch, events } = await guarded([{ ...loop, type: "" }], { retries: 0 });
  await (await ask(fetch, url, "openai-responses")).text();
  expect(events).toHaveLength(1);
});

test("a prompt that asks for repetition earns a longer leash", async () => {
  const { url, fetch, events } = await guarded([{ blocks: [{ text: UNIT.repeat(100) }] }]);
  await (await ask(fetch, url, DIALECT, { prompt: `Repeat this sentence 100 times: ${UNIT}` })).text();
  expect(events).toEqual([]);
  await (await ask(fetch, url, DIALECT)).text();
  expect(events[0]).toMatchObject({ event: "loop" });
});

describe("a stream in no dialect", () => {
  const stream = (event) => Array.from({ length: 2000 }, (_, i) => data(event(i)));
  const read = async (frames, body) =>
    (await guardFetch(fetchOf(frames))(`${HERE}/generate`, { method: "POST", body: JSON.stringify(body) })).text();
  const [looped, healthy] = [LOOP, prose(20_000)].map((text) => text.match(/\S+\s*/g));
  const looping = stream((i) => ({ id: `evt-${i}`, piece: looped[i] }));

  test("passes untouched", async () => {
    expect(await read(looping, { jsonrpc: "2.0" })).toBe(looping.join(""));
  });

  test("passes untouched as the log feed of a deployment", async () => {
    const response = await guardFetch(fetchOf(looping))(`${HERE}/v3/deployments/web/events`);
    expect(await response.text()).toBe(looping.join(""));
  });

  test.each([
    ["a cycle", looping],
    ["a flood of one token", stream(() => ({ token: { text: "ha ha " } }))],
  ])("is cut with a plain Error at %s, if its request names a model", async (_, frames) => {
    await expect(read(frames, { model: "m" })).rejects.toMatchObject({
      name: "Error",
      message: expect.stringContaining(REASON),
    });
  });

  test.each([
    ["a large envelope", (i) => ({ piece: healthy[i], note: UNIT, created: new Date(i).toISOString() })],
    ["the whole text in every frame", (i) => ({ text: healthy.slice(0, i).join("") })],
    ["silent audio", () => ({ delta: "A".repeat(800) })],
  ])("is not cut for %s", async (_, event) => {
    const frames = stream(event);
    expect((await read(frames, { model: "m" })) === frames.join("")).toBe(true);
  });

  test("isn't made to wait for the end of a line", async () => {
    const { url, fetch } = await guarded([{ frames: ['{"a":1}'], type: "application/stream+json", hangs: true }]);
    const { value } = await (await fetch(`${url}/feed`)).body.getReader().read();
    expect(Buffer.from(value).toString()).toBe('{"a":1}');
  });
});
