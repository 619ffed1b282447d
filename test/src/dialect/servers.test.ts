// Streams in the shapes of particular servers.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { guardFetch } from "../../../src/index.ts";
import { CLIENTS } from "../../support/clients.ts";
import { fetchOf } from "../../support/guarded.ts";
import { ANSWER, LOOP, prose, repeatsIn, UNIT } from "../../support/replies.ts";
import { ask, data, WIRES } from "../../support/wires.ts";

const HERE = "http://127.0.0.1";
const SHORT_LOOP = LOOP.slice(0, 9000);
const PLAIN_ERROR = { name: "Error", message: expect.stringContaining("HALLUCINATION_LOOP") };
const pieces = (text, size = 40) => text.match(new RegExp(`.{1,${size}}`, "gsu"));
const framesOf = (dialect, ...blocks) => [...WIRES[dialect].frames(blocks, "1")];
const named = (event) => `event: ${event.type}\n${data(event)}`;
const eventsIn = (text) => text.match(/\{.*\}/g).map((json) => JSON.parse(json));
const logFiles = (count) =>
  Array.from({ length: count }, (_, i) => JSON.stringify({ note: UNIT.repeat(3), path: `worker-${i}.log` }));

/** A guard before a server that sends these streams in turn. */
function serving(dialect, ...streams) {
  const bodies = [];
  const fetch = guardFetch((_, init) => {
    bodies.push(JSON.parse(init.body));
    return fetchOf(streams[bodies.length - 1] ?? [], WIRES[dialect].type)();
  });
  return { fetch, bodies, read: async (init) => (await ask(fetch, HERE, dialect, init)).text() };
}

async function sentOn(dialect, body) {
  const { read, bodies } = serving(dialect);
  await read({ body: JSON.stringify({ model: "m", ...body }) });
  return bodies[0];
}

async function expectUnchanged(dialect, frames) {
  expect((await serving(dialect, frames).read()) === frames.join("")).toBe(true);
}

describe("OpenAI completions", () => {
  const DIALECT = "openai-completions";
  const chunk = (delta, finish_reason, index = 0) => data({ id: "c", choices: [{ index, delta, finish_reason }] });
  const call = (index, args, id) => ({
    tool_calls: [{ index, id, function: { name: id && "read", arguments: args } }],
  });
  const end = [chunk({}, "tool_calls"), "data: [DONE]\n\n"];
  const answer = framesOf(DIALECT, { text: ANSWER });

  test("calls that all have the index 0 are judged apart", () =>
    expectUnchanged(DIALECT, [...logFiles(100).map((args, i) => chunk(call(0, args, `call_${i}`))), ...end]));

  test("equal pieces of many interleaved calls are not equal calls", () => {
    const calls = logFiles(45).map((args) => pieces(args, 12));
    const rounds = calls.at(-1).flatMap((_, at) => calls.map((all, i) => chunk(call(i, all[at] ?? ""))));
    return expectUnchanged(DIALECT, [...rounds, ...end]);
  });

  test("a call whose every piece repeats its id and name, with no index, is one call", async () => {
    const looping = pieces(SHORT_LOOP, 7).map((piece) => chunk(call(undefined, piece, "call_1")));
    expect(await serving(DIALECT, looping, answer).read()).not.toContain("call_1");
  });

  test("a call that went to the client under an early finish_reason ends in a plain Error", async () => {
    const looping = pieces(SHORT_LOOP).map((piece) => chunk(call(0, piece), "tool_calls"));
    await expect(serving(DIALECT, looping).read()).rejects.toMatchObject(PLAIN_ERROR);
  });

  test("one choice's end doesn't let another's half call go", async () => {
    const looping = pieces(SHORT_LOOP).map((piece) => chunk(call(0, piece), null, 1));
    const frames = [chunk(call(0, "{", "call_1"), null, 1), chunk({ content: "Done." }, "stop"), ...looping];
    expect(await serving(DIALECT, frames).read()).not.toContain("call_1");
  });

  test("Mistral's thinking gets its notice as a part, and goes back without its loop", async () => {
    const thought = (text) => ({ type: "thinking", thinking: [{ type: "text", text }] });
    const looping = pieces(SHORT_LOOP).map((piece) => chunk({ content: [thought(piece)] }));
    const thinking = eventsIn(await serving(DIALECT, looping, answer).read())
      .map(({ choices }) => choices[0]?.delta.content?.[0]?.thinking?.[0].text ?? "")
      .join("");
    expect(thinking).toContain("Asked the model again.");
    const content = [thought(thinking), { type: "text", text: ANSWER }];
    expect(repeatsIn(await sentOn(DIALECT, { messages: [{ role: "assistant", content }] }))).toBeLessThanOrEqual(2);
  });

  test("usage in a chunk with no choices is the last attempt's", async () => {
    const usage = data({ usage: { prompt_tokens: 100 } });
    const [opening, ...looping] = framesOf(DIALECT, { text: SHORT_LOOP });
    const text = await serving(DIALECT, [opening, usage, ...looping], [chunk({ content: "Hi" }, "stop"), usage]).read();
    expect(eventsIn(text).at(-1).usage).toEqual({ prompt_tokens: 100 });
  });

  describe("a call that is written into the text", () => {
    const dsml =
      '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="write">\n<｜DSML｜parameter name="content" string="true">';
    const dsmlEnd = "</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>\n";
    const xml = "<function=write>\n<parameter=content>\n";
    const looping = (opening) => pieces(opening + SHORT_LOOP).map((content) => chunk({ content }));

    test.each([
      ["DSML", dsml],
      ["XML", xml],
      ["XML that began long before", `${xml}\`\`\`\n${prose(40_000)}`],
    ])("as %s is not left for a second attempt to complete", async (_, opening) => {
      const { read, bodies } = serving(DIALECT, looping(opening), answer);
      await expect(read()).rejects.toMatchObject(PLAIN_ERROR);
      expect(bodies).toHaveLength(1);
    });

    test.each([
      ["a whole DSML call", `${dsml}a${dsmlEnd}`, 1],
      ["a whole XML call", `${xml}a\n</parameter>\n</function>\n`, 2],
      ["XML in a fence", `\`\`\`\n${xml}\`\`\`\n`, 2],
      ["other XML", "<parameter>\n", 2],
    ])("is asked for only once: %s", async (_, opening, asked) => {
      const { read, bodies } = serving(DIALECT, looping(opening), answer);
      expect(await read()).toMatch(/\[DONE\]\n\n$/);
      expect(bodies).toHaveLength(asked);
    });
  });
});

describe("OpenAI Responses", () => {
  const DIALECT = "openai-responses";
  const answer = framesOf(DIALECT, { text: ANSWER });
  const added = (item) => named({ type: "response.output_item.added", item });
  const done = (item) => named({ type: "response.output_item.done", item });

  /** llama.cpp gives no indexes, and closes its items only at the end. */
  function llamaCalls(list) {
    const item = (i, args) => ({ type: "function_call", call_id: `fc_${i}`, name: "read", arguments: args });
    const delta = (i, text) =>
      named({ type: "response.function_call_arguments.delta", item_id: `fc_${i}`, delta: text });
    return [
      answer[0],
      ...list.flatMap((args, i) => [added(item(i, "")), ...pieces(args).map((piece) => delta(i, piece))]),
      ...list.map((args, i) => done(item(i, args))),
      answer.at(-1),
    ];
  }

  test("calls with no index are judged apart", () => expectUnchanged(DIALECT, llamaCalls(logFiles(100))));

  test("a reply with no indexes is closed without any", async () => {
    const bare = (frames) => frames.map((frame) => frame.replace(/"output_index":\d+,/, ""));
    const text = await serving(DIALECT, bare(framesOf(DIALECT, { text: SHORT_LOOP })), bare(answer)).read();
    expect([text.includes("Asked the model again."), text.includes("output_index")]).toEqual([true, false]);
  });

  test("a custom tool's input that comes whole is judged", async () => {
    const item = { type: "custom_tool_call", id: "ctc_1", call_id: "call_1", name: "patch" };
    const frames = [answer[0], added({ ...item, input: "" }), done({ ...item, input: SHORT_LOOP })];
    expect(await serving(DIALECT, frames, answer).read()).not.toContain("ctc_1");
  });

  test("a stream that opens with many pings is still read as its dialect", async () => {
    const pings = Array(40).fill(data({ type: "keepalive" }));
    const { fetch } = serving(DIALECT, [...pings, ...framesOf(DIALECT, { text: SHORT_LOOP })], answer);
    expect(eventsIn(await (await ask(fetch, HERE, DIALECT)).text()).at(-1).type).toBe("response.completed");
  });

  test("the server's own calls in an aborted response don't go back", async () => {
    const { output } = await CLIENTS[DIALECT](HERE, serving(DIALECT, framesOf(DIALECT, { text: SHORT_LOOP })).fetch);
    const { input } = await sentOn(DIALECT, { input: [{ type: "web_search_call", id: "ws_1" }, ...output] });
    expect([...new Set(input.map(({ type }) => type))]).toEqual(["message"]);
  });
});

describe("Anthropic", () => {
  const DIALECT = "anthropic";
  const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} };
  const found = { type: "web_search_tool_result", tool_use_id: search.id, content: [] };
  const answer = framesOf(DIALECT, { text: ANSWER });

  /** A reply that opens with these whole blocks. */
  function following(blocks, last) {
    const [start, ...rest] = framesOf(DIALECT, last);
    const opening = blocks.flatMap((content_block, index) => [
      named({ type: "content_block_start", index, content_block }),
      named({ type: "content_block_stop", index }),
    ]);
    return [start, ...opening, ...rest.map((frame) => frame.replace('"index":0', `"index":${blocks.length}`))];
  }

  test("a tool's result is not the model's text", () =>
    expectUnchanged(DIALECT, following([{ type: "mcp_tool_result", content: UNIT.repeat(300) }], { text: ANSWER })));

  test("a loop after a web search is asked again", async () => {
    const { fetch } = serving(DIALECT, following([search, found], { text: SHORT_LOOP }), answer);
    const { text, content } = await CLIENTS[DIALECT](HERE, fetch);
    expect(text.endsWith(ANSWER)).toBe(true);
    const { messages } = await sentOn(DIALECT, { messages: [{ role: "assistant", content }] });
    expect(messages[0].content.slice(0, 2)).toEqual([search, found]);
  });

  test("a search that the cut left without its result doesn't go back", async () => {
    const { fetch } = serving(DIALECT, following([search], { tool: "write", args: { content: SHORT_LOOP } }), answer);
    const { content } = await CLIENTS[DIALECT](HERE, fetch);
    const { messages } = await sentOn(DIALECT, { messages: [{ role: "assistant", content }] });
    expect(messages[0].content.map(({ type }) => type)).toEqual(["text", "text"]);
  });

  test("a second attempt that never closes its call's block still arrives", async () => {
    const second = framesOf(DIALECT, { tool: "ls", args: { path: "a" } }).filter((frame) => !/block_stop/.test(frame));
    const { fetch } = serving(DIALECT, framesOf(DIALECT, { text: SHORT_LOOP }), second);
    expect(await CLIENTS[DIALECT](HERE, fetch)).toMatchObject({ calls: [{ path: "a" }], isWhole: true });
  });
});

test("Ollama's count in a last line that was cut is not added to the second attempt's", async () => {
  const message = { role: "assistant", content: "", tool_calls: [{ function: { arguments: { text: SHORT_LOOP } } }] };
  const only = JSON.stringify({ model: "m", message, done: true, prompt_eval_count: 100, eval_count: 900 });
  const { fetch } = serving("ollama", [only], framesOf("ollama", { text: ANSWER }));
  expect(await CLIENTS.ollama(HERE, fetch)).toMatchObject({ calls: [], isWhole: true, input: 100 });
});

describe.each(Object.keys(WIRES))("%s", (dialect) => {
  const sending = (type, ...streams) => guardFetch(() => fetchOf(streams.shift(), type)());
  const asking = async (fetch, body) =>
    (
      await ask(fetch, HERE, dialect, {
        body: JSON.stringify({ model: "m", stream: true, messages: [], input: [], contents: [{}], ...body }),
      })
    ).text();
  const [looping, answering] = [SHORT_LOOP, ANSWER].map((text) => framesOf(dialect, { text }));

  test("a stream that is labelled as JSON is guarded, and a whole document passes", async () => {
    expect(await asking(sending("application/json", looping, answering))).toContain("Asked the model again");
    const whole = JSON.stringify({ text: SHORT_LOOP }, null, 1);
    expect(await asking(sending("application/json", [whole]))).toBe(whole);
  });

  test.each([
    [0, '"temperature":0.8'],
    [0.5, null],
    [undefined, null],
  ])("a temperature of %s is raised for the second attempt only if it is low", async (temperature, raised) => {
    const { fetch, bodies } = serving(dialect, looping, answering);
    await asking(fetch, { temperature, options: { temperature }, generationConfig: { temperature } });
    expect(bodies.map((body) => JSON.stringify(body).match(/"temperature":0\.8/g))).toEqual([null, raised && [raised]]);
  });

  test("a loop in a JSON document ends in an error, never in a notice", async () => {
    const format = { type: "json_schema" };
    const wishes = {
      response_format: format,
      text: { format },
      output_config: { format },
      format: "json",
      generationConfig: { responseMimeType: "application/json" },
    };
    await expect(asking(sending(WIRES[dialect].type, looping, answering), wishes)).rejects.toMatchObject(PLAIN_ERROR);
  });
});

describe("Ollama", () => {
  const line = (content, more) => `${JSON.stringify({ model: "m", message: { content }, done: false, ...more })}\n`;
  const withTools = { body: JSON.stringify({ model: "m", messages: [], tools: [{ function: { name: "write" } }] }) };
  const answering = framesOf("ollama", { text: ANSWER });

  test("that closes the stream after a run of one token has met a loop, unless it has finished", async () => {
    const run = Array(31).fill(line("!"));
    expect(await serving("ollama", run, answering).read()).toContain("Asked the model again");
    const finished = [...run, line("", { done: true })];
    expect(await serving("ollama", finished).read()).toBe(finished.join(""));
  });

  test("is not confused with a reply whose last frame has the last such token, or with one in no dialect", async () => {
    const finished = [...Array(19).fill(line("=")), line("=", { done: true })];
    for (const frames of [finished, Array(31).fill('{"token":"="}\n')])
      expect(await serving("ollama", frames).read()).toBe(frames.join(""));
  });

  test("that reaches its limit without a word has looped in a call, if it was offered any", async () => {
    const empty = [line("", { done: true, done_reason: "length", eval_count: 1500 })];
    expect(await serving("ollama", empty, answering).read(withTools)).toContain("cut a tool call");
    expect(await serving("ollama", empty).read()).toBe(empty[0]);
  });
});

test("the note that asks again has the long form of a Responses message", async () => {
  const { read, bodies } = serving("openai-responses", framesOf("openai-responses", { text: SHORT_LOOP }));
  await read();
  expect(bodies[1].input.slice(-2).map(({ type, content }) => [type, content[0].type])).toEqual([
    ["message", "output_text"],
    ["message", "input_text"],
  ]);
});

test.each([
  [{ thinking: SHORT_LOOP }, ""],
  [{ text: SHORT_LOOP }, undefined],
])("the note has reasoning_content only for a server that sends it (%#)", async (block, field) => {
  const { read, bodies } = serving("openai-completions", framesOf("openai-completions", block));
  await read();
  expect(bodies[1].messages.at(-2).reasoning_content).toBe(field);
});

test("Claude's cut reasoning is dropped, also where the gateway sends it back as text", async () => {
  const text = (words) => ({ type: "text", text: words });
  const rest = [
    text("\n\n[LLM Stream Guard: cut reasoning that kept repeating itself. Asked the model again.]\n\n"),
    text(ANSWER),
  ];
  const sent = (content) => sentOn("anthropic", { messages: [{ role: "assistant", content }] });
  expect(await sent([text(SHORT_LOOP), ...rest])).toEqual(await sent(rest));
});

test("a batch of calls that is sent again and again is a loop, in any order of keys", async () => {
  const batch = (turn) =>
    [..."abcdef"].map((label) => ({ tool: "spawn", args: turn % 2 ? { label, n: 1 } : { n: 1, label } }));
  const delivered = async (times) => {
    const frames = framesOf("openai-completions", ...Array.from({ length: times }, (_, turn) => batch(turn)).flat());
    return (await CLIENTS["openai-completions"](HERE, serving("openai-completions", frames).fetch)).calls.length;
  };
  expect([await delivered(1), await delivered(3)]).toEqual([6, 0]);
});

describe("with the clock", () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
  afterEach(() => void vi.useRealTimers());
  const DIALECT = "openai-completions";
  const streamOf = (frames) =>
    new Response(ReadableStream.from(frames), { headers: { "content-type": "text/event-stream" } });
  let silences;
  async function replyAfter(seconds, ...responses) {
    silences = [];
    const reading = ask(
      guardFetch(async () => responses.shift(), { onSilence: (event) => silences.push(event) }),
      HERE,
      DIALECT,
    ).then((response) => response.text());
    for (let second = 0; second < seconds; second++) await vi.advanceTimersByTimeAsync(1000);
    return reading;
  }

  test.each([
    ["never answers", () => new Promise(() => {})],
    ["falls silent", () => streamOf({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) })],
  ])("a second attempt that %s ends with the notice", async (_, second) => {
    const first = streamOf(framesOf(DIALECT, { text: SHORT_LOOP }).map((frame) => Buffer.from(frame)));
    expect(await replyAfter(65, first, second())).toContain("Try other words");
    expect(silences).toMatchObject([{ attempt: 2, seconds: 60 }]);
  });

  test("a first attempt that is silent for long is reported, and left alone", async () => {
    const frames = framesOf(DIALECT, { text: ANSWER });
    const late = new Promise((resolve) =>
      setTimeout(resolve, 130_000, streamOf(frames.map((frame) => Buffer.from(frame)))),
    );
    expect(await replyAfter(135, late)).toBe(frames.join(""));
    expect(silences).toMatchObject([{ attempt: 1, seconds: 120 }]);
  });

  test("a slow model's looping call is still cut well", async () => {
    const frames = framesOf(DIALECT, { tool: "write", args: { content: SHORT_LOOP } });
    async function* slowly() {
      for (const frame of frames) {
        await new Promise((resolve) => setTimeout(resolve, 200_000 / frames.length));
        yield Buffer.from(frame);
      }
    }
    const answer = streamOf(framesOf(DIALECT, { text: ANSWER }).map((frame) => Buffer.from(frame)));
    const text = await replyAfter(100, streamOf(slowly()), answer);
    expect([text.includes("Asked the model again"), text.includes("tool_calls")]).toEqual([true, false]);
  });
});
