import { describe, expect, test } from "vitest";
import { CLIENTS } from "../../support/clients.ts";
import { guarded } from "../../support/guarded.ts";
import { LOOP, OPENING, prose } from "../../support/replies.ts";
import { ask } from "../../support/wires.ts";

const NOTICE = /\n\[LLM Stream Guard: cut [^\n]*\]$/;
const file = { path: "notes.txt", content: prose(6000) };
const loopingCall = { tool: "write", args: { path: "cut.txt", content: LOOP } };

describe.each(Object.entries(CLIENTS))("%s, read by its own SDK", (dialect, client) => {
  async function reply(blocks, options) {
    const { url, fetch, requests, events } = await guarded([{ blocks }], { retries: 0, ...options });
    const result = await client(url, fetch);
    await requests[0].closed;
    return { ...result, requests, events };
  }

  test("a healthy reply arrives byte for byte", async () => {
    const blocks = [{ thinking: prose(5000, 2) }, { text: prose(9000, 3) }, { tool: "write", args: file }];
    const { url, fetch, requests, events } = await guarded([{ blocks }]);
    expect(await (await ask(fetch, url, dialect)).text()).toBe(requests[0].sent);
    expect(events).toEqual([]);
  });

  test("looping text ends as a whole reply: what came before, then one line of notice", async () => {
    const { text, isWhole, requests, events } = await reply([{ text: LOOP }], { keep: () => "/kept/cut.txt" });
    expect(isWhole).toBe(true);
    expect(text).toMatch(NOTICE);
    expect(text).toContain("/kept/cut.txt");
    expect(text.split("\n")[0]).toBe(LOOP.slice(0, events[0].chars));
    expect(text.length).toBeLessThan(LOOP.length / 5);
    expect(requests).toMatchObject([{ hungUp: true }]);
    expect(events).toMatchObject([{ event: "loop", outcome: "ended", dialect, channel: "text", model: "m" }]);
  });

  test("looping reasoning ends with a notice that the user can see", async () => {
    const { text, thinking, isWhole, events } = await reply([{ thinking: LOOP }]);
    expect(isWhole).toBe(true);
    expect(thinking.startsWith(OPENING)).toBe(true);
    expect(text).toMatch(NOTICE);
    expect(events).toMatchObject([{ channel: "thinking" }]);
  });

  test("no part of a looping tool call reaches the client", async () => {
    const { text, calls, isWhole, events } = await reply([{ text: "Writing it now." }, loopingCall]);
    expect({ calls, isWhole }).toEqual({ calls: [], isWhole: true });
    expect(text).toMatch(/^Writing it now\.\n.*did not run it/s);
    expect(events).toMatchObject([{ channel: "tool-args" }]);
  });

  test("many calls that look alike are no loop", async () => {
    const calls = Array.from({ length: 150 }, (_, i) => ({ path: `/srv/app/releases/current/logs/worker-${i}.log` }));
    expect(await reply(calls.map((args) => ({ tool: "read", args })))).toMatchObject({ calls, events: [] });
  });

  test("the very same call without end is one", async () => {
    const { calls, isWhole, events } = await reply(Array(400).fill({ tool: "read", args: { path: "a.txt" } }));
    expect(isWhole).toBe(true);
    expect(calls.length).toBeLessThan(50);
    expect(events).toMatchObject([{ signal: "equal-calls" }]);
  });

  test("in observe the loop is recorded once and arrives whole", async () => {
    const { text, events } = await reply([{ text: LOOP.slice(0, 15_000) }], { mode: "observe" });
    expect(text).toBe(LOOP.slice(0, 15_000));
    expect(events).toMatchObject([{ outcome: "observed" }]);
  });
});
