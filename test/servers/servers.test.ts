import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { guardFetch } from "../../src/index.ts";
import { RESUMING } from "../../src/turn/retry-note.ts";
import { CLIENTS } from "./clients.ts";
import { startLlama, startOllama } from "./servers.ts";

const QUESTION = "What is the capital of France?";
// At temperature 0 this sends the model into a loop on both servers, and long words reach a verdict in few tokens.
const BAIT = `Copy this text: ${"international responsibility, environmental characteristics, ".repeat(12)}`;

const servers = {};

beforeAll(async () => {
  servers.Ollama = await startOllama();
  servers["llama.cpp"] = await startLlama(servers.Ollama.gguf);
});

afterAll(() => Promise.all(Object.values(servers).map(({ stop }) => stop())));

/** A fetch that writes down each exchange as it passes. */
const tapped = (inner, exchanges) => async (url, init) => {
  const response = await inner(url, init);
  const exchange = { body: init.body, signal: init.signal, status: response.status, chunks: [], hasEnded: false };
  exchanges.push(exchange);
  const tap = new TransformStream({
    transform(chunk, controller) {
      exchange.chunks.push(chunk);
      controller.enqueue(chunk);
    },
    flush() {
      exchange.hasEnded = true;
    },
  });
  return new Response(response.body.pipeThrough(tap), response);
};

// llama.cpp closes a connection after a stream, and a request that follows at once may be sent into it.
const fetchAfresh = (url, init) =>
  fetch(url, { ...init, headers: [...new Headers(init.headers), ["connection", "close"]] });

const bytesOf = ({ chunks }) => Buffer.concat(chunks);

describe.each([
  ["llama.cpp", "completions"],
  ["llama.cpp", "responses"],
  ["llama.cpp", "anthropic"],
  ["Ollama", "completions"],
  ["Ollama", "native"],
])("%s, %s", (server, api) => {
  async function ask(prompt) {
    const seen = { atServer: [], atClient: [], events: [], faults: [] };
    const guarded = guardFetch(tapped(fetchAfresh, seen.atServer), {
      onEvent: (event) => seen.events.push(event),
      onFault: (error) => seen.faults.push(error),
    });
    return { ...seen, text: await CLIENTS[api](servers[server].url, tapped(guarded, seen.atClient), prompt) };
  }

  test("a healthy reply arrives byte for byte", async () => {
    const { text, atServer, atClient, events, faults } = await ask(QUESTION);
    expect(text).toContain("Paris");
    expect(atServer.map(({ body }) => body)).toEqual([atClient[0].body]);
    expect(bytesOf(atClient[0])).toEqual(bytesOf(atServer[0]));
    expect([...events, ...faults]).toEqual([]);
  });

  test("a loop is cut, the server is hung up on, and it accepts the second request", async () => {
    const { text, atServer, events, faults } = await ask(BAIT);
    expect(atServer, `The model should have looped: ${text}`).toHaveLength(2);
    const [first, second] = atServer;
    expect(first).toMatchObject({ hasEnded: false, signal: { aborted: true } });
    expect(second.body).toContain(RESUMING.note);
    expect(second.status, bytesOf(second).toString()).toBe(200);
    expect(events[0]).toMatchObject({ event: "loop", outcome: "retried", channel: "text" });
    // A model this small may loop again. Either way the guard has read the second attempt to a decision.
    expect(events).toHaveLength(2);
    expect(faults).toEqual([]);
  });
});
