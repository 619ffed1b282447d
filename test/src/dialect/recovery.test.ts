import { describe, expect, test } from "vitest";
import { CLIENTS } from "../../support/clients.ts";
import { guarded } from "../../support/guarded.ts";
import { ANSWER, LOOP, repeatsIn } from "../../support/replies.ts";

const loop = { blocks: [{ text: LOOP }] };
const answer = { blocks: [{ text: ANSWER }] };
const GIVES_UP = /another model\.\]$/;
const turnsOf = ({ body }) => body.messages ?? body.input ?? body.contents;

const ERROR_FRAMES = {
  "openai-completions": 'data: {"error":{"message":"overloaded"}}\n\n',
  "openai-responses": 'event: response.failed\ndata: {"type":"response.failed","response":{"status":"failed"}}\n\n',
  anthropic: 'event: error\ndata: {"type":"error","error":{"type":"overloaded_error"}}\n\n',
  google: 'data: {"error":{"code":503}}\n\n',
  ollama: '{"error":"the model crashed"}\n',
};

describe.each(Object.entries(CLIENTS))("%s, read by its own SDK", (dialect, client) => {
  async function reply(answers, options) {
    const { url, fetch, requests, events } = await guarded(answers, options);
    return { ...(await client(url, fetch)), requests, events };
  }

  test("the second request adds one exchange, keeps the roles alternating, and has no looped text", async () => {
    const { requests } = await reply([loop, answer]);
    const [first, second] = requests.map(turnsOf);
    expect(second.slice(0, first.length)).toEqual(first);
    expect(second.map(({ role }) => role)).toEqual(["user", dialect === "google" ? "model" : "assistant", "user"]);
    expect(JSON.stringify(second.slice(-2))).toContain("LLM Stream Guard");
    expect(repeatsIn(second)).toBe(0);
  });

  test("after looping reasoning the user gets the answer", async () => {
    const { text, thinking } = await reply([
      { blocks: [{ thinking: LOOP }] },
      { blocks: [{ thinking: "Easy." }, { text: ANSWER }] },
    ]);
    expect(thinking.endsWith("Easy.")).toBe(true);
    if (dialect === "anthropic") expect(text).toMatch(/^\s*\[LLM Stream Guard[^\n]*\n\nIt is port 7070\.$/);
    else expect(text).toBe(ANSWER);
  });

  test("only the second attempt's tool call arrives", async () => {
    const call = (content) => ({ blocks: [{ thinking: "A file." }, { tool: "write", args: { content } }] });
    expect(await reply([call(LOOP), call(ANSWER)])).toMatchObject({ calls: [{ content: ANSWER }], isWhole: true });
  });

  test("retries is how often the model is asked again", async () => {
    const { text, isWhole, requests } = await reply([loop, loop, answer], { retries: 2 });
    expect({ isWhole, ends: text.endsWith(ANSWER) }).toEqual({ isWhole: true, ends: true });
    expect(requests[2].raw).toBe(requests[1].raw);
  });

  const half = (frames) => frames.slice(0, frames.length / 2);
  const longCall = [{ tool: "write", args: { content: ANSWER.repeat(9) } }];
  test.each([
    ["sends an error frame", { frames: [ERROR_FRAMES[dialect]] }],
    ["sends nothing", { frames: [] }],
    ["breaks off in a tool call", { blocks: longCall, edit: (frames) => half(frames.slice(1)), resets: true }],
  ])("the reply ends with the notice when the provider then %s", async (_, second) => {
    const { text, calls, isWhole, events } = await reply([loop, second]);
    expect({ isWhole, calls }).toEqual({ isWhole: true, calls: [] });
    expect(text).toMatch(GIVES_UP);
    expect(events).toHaveLength(1);
  });

  test("usage is the last attempt's, since the gateway takes it for the size of the context", async () => {
    expect((await reply([loop, answer])).input).toBe(100);
  });

  // There no call is whole before the reply is.
  test.skipIf(dialect === "openai-completions")("a call that the client has is not asked for twice", async () => {
    const { calls, isWhole, requests } = await reply([
      { blocks: [{ tool: "send", args: { to: "a" } }, { text: LOOP }] },
    ]);
    expect({ calls, isWhole, asked: requests.length }).toEqual({ calls: [{ to: "a" }], isWhole: true, asked: 1 });
  });
});

test("running usage of a compatible server goes to the event", async () => {
  const running = (frames) =>
    frames.map((frame) => frame.replace('"choices":[{', '"usage":{"prompt_tokens":100},"choices":[{'));
  const { url, fetch, events } = await guarded([{ ...loop, edit: running }, answer]);
  expect((await CLIENTS["openai-completions"](url, fetch)).input).toBe(100);
  expect(events[0]).toMatchObject({ usage: { prompt_tokens: 100 }, leash: 1 });
});

test("a recovered response has the id that the server stored", async () => {
  const { url, fetch } = await guarded([loop, answer]);
  expect((await CLIENTS["openai-responses"](url, fetch)).id).toMatch(/^resp_1x/);
});

test("Anthropic's spliced reply counts the output of the attempt that was cut", async () => {
  const { url, fetch, events } = await guarded([loop, answer]);
  const { output } = await CLIENTS.anthropic(url, fetch);
  expect(output).toBe(10 + Math.ceil(events[0].chars / 4));
});
