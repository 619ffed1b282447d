import Anthropic from "@anthropic-ai/sdk";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { createFetchTransport } from "../../../../src/transport/fetch/fetch.ts";
import { CLIENTS } from "../../../support/clients.ts";
import { guardWith } from "../../../support/guard.ts";
import { inTurn, startProvider } from "../../../support/provider.ts";

const WORDS = "The run was ended.";

async function guardedBy(layers, answer = { status: 500 }) {
  const provider = await startProvider(inTurn(answer));
  onTestFinished(() => provider.stop());
  const { guard, outcomes } = guardWith({ layers });
  return { provider, outcomes, url: provider.url, fetch: createFetchTransport(guard)(globalThis.fetch) };
}

const end = [{ name: "the ending", beforeRequest: () => ({ ending: WORDS }) }];

test.each(Object.entries(CLIENTS))(
  "%s: the SDK takes an ending for a whole reply, and nothing is sent",
  async (_, ask) => {
    const { provider, url, fetch } = await guardedBy(end);
    expect(await ask(url, fetch)).toMatchObject({ text: WORDS, calls: [], isWhole: true });
    expect(provider.requests).toEqual([]);
  },
);

test.each([
  ["/v1/chat/completions", { choices: [{ message: { content: WORDS }, finish_reason: "stop" }] }],
  ["/v1/responses", { status: "completed", output: [{ content: [{ type: "output_text", text: WORDS }] }] }],
  ["/v1/messages", { content: [{ type: "text", text: WORDS }], stop_reason: "end_turn" }],
  [
    "/models/m:streamGenerateContent",
    [{ candidates: [{ content: { parts: [{ text: WORDS }] }, finishReason: "STOP" }] }],
  ],
  ["/api/chat", { message: { content: WORDS }, done: true }],
])("%s: a request for no stream gets its ending as one document", async (path, document) => {
  const { url, fetch } = await guardedBy(end);
  const response = await fetch(url + path, { method: "POST", body: '{"model":"m","stream":false}' });
  expect(await response.json()).toMatchObject(document);
});

test("the SDKs read an ending that is one document", async () => {
  const { url, fetch } = await guardedBy(end);
  const request = { model: "m", messages: [{ role: "user", content: "Go on." }] };
  const openai = new OpenAI({ apiKey: "none", baseURL: `${url}/v1`, fetch });
  const anthropic = new Anthropic({ apiKey: "none", baseURL: url, fetch });
  expect([
    (await openai.chat.completions.parse(request)).choices[0].message.content,
    (await openai.responses.create({ model: "m", input: "Go on." })).output_text,
    (await anthropic.messages.create({ ...request, max_tokens: 99 })).content[0].text,
    (await new Ollama({ host: url, fetch }).chat(request)).message.content,
  ]).toEqual(Array(4).fill(WORDS));
});

test("a request that was aborted gets no ending", async () => {
  const { url, fetch } = await guardedBy(end);
  const init = { method: "POST", body: '{"model":"m"}', signal: AbortSignal.abort() };
  await expect(fetch(`${url}/v1/messages`, init)).rejects.toMatchObject({ name: "AbortError" });
});

test("a run whose history the provider keeps gets its note and its ending too", async () => {
  const calling = { blocks: [{ tool: "exec", args: { command: "cat a.conf" } }] };
  const { provider, url, fetch, outcomes } = await guardedBy([], calling);
  const { responses } = new OpenAI({ apiKey: "none", baseURL: `${url}/v1`, fetch, maxRetries: 0 });
  let response = await responses.stream({ model: "m", input: "Which port?" }).finalResponse();
  while (response.output[0].call_id && provider.requests.length < 30) {
    const output = "No such file\n\n(Command exited with code 1)";
    const input = [{ type: "function_call_output", call_id: response.output[0].call_id, output }];
    response = await responses.stream({ model: "m", input, previous_response_id: response.id }).finalResponse();
  }
  const noted = provider.requests.flatMap(({ raw }, index) => (raw.includes("LLM Stream Guard") ? index : []));
  expect([noted, provider.requests.length, outcomes()]).toEqual([[5], 11, ["warned", "ended"]]);
  expect(response.output[0].content[0].text).toContain("`exec cat a.conf` 11 times");
});
