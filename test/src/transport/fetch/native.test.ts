// What a guarded fetch does as the native one does.
import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import * as undici from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { guardFetch } from "../../../../src/index.ts";
import { createHold } from "../../../../src/transport/fetch/hold.ts";
import { fetchOf, guarded } from "../../../support/guarded.ts";
import { ANSWER, LOOP, prose } from "../../../support/replies.ts";
import { ask, WIRES } from "../../../support/wires.ts";

vi.mock("../../../../src/transport/fetch/hold.ts", { spy: true });

const DIALECT = "openai-completions";
const healthy = { blocks: [{ text: prose(2000) }] };
const loop = { blocks: [{ text: LOOP }] };
const firstFrames = (frames) => frames.slice(0, 5);

describe.each([
  ["Node's fetch", { fetch, Request, Response }],
  ["undici's fetch", undici],
])("%s", (_, { fetch: native, Request, Response }) => {
  test("a response and its clone keep their class, address, headers and body", async () => {
    const moved = { status: 307, headers: { location: WIRES[DIALECT].address } };
    const { url, fetch, requests } = await guarded([moved, healthy], { native });
    const response = await ask(fetch, `${url}/old`, DIALECT);
    for (const each of [response.clone(), response]) {
      expect(each).toBeInstanceOf(Response);
      expect(each).toMatchObject({
        url: url + WIRES[DIALECT].address,
        redirected: true,
        type: "basic",
        statusText: "OK",
      });
      expect(() => each.headers.set("a", "b")).toThrow("immutable");
      expect(await each.text()).toBe(requests[1].sent);
      expect(each.bodyUsed).toBe(true);
    }
  });

  test("a Request object is sent as it is, and can be asked again", async () => {
    const { url, fetch, requests } = await guarded([loop, { blocks: [{ text: ANSWER }] }], { native });
    const text = await (
      await ask((...args) => fetch(new Request(...args)), url, DIALECT, { headers: { "x-key": "k" } })
    ).text();
    expect(text).toContain('" port"');
    expect(requests[0].raw).toBe(JSON.stringify(WIRES[DIALECT].request("Which port is it?")));
    expect(requests.map(({ headers }) => headers["x-key"])).toEqual(["k", "k"]);
  });

  test("a Request object follows a redirect, and is used up", async () => {
    const moved = { status: 307, headers: { location: WIRES[DIALECT].address } };
    const { url, fetch, requests } = await guarded([moved, healthy], { native });
    const request = ask((...args) => new Request(...args), `${url}/old`, DIALECT);
    expect(await (await fetch(request)).text()).toBe(requests[1].sent);
    expect([request.bodyUsed, requests[1].raw]).toEqual([true, requests[0].raw]);
  });

  test("a Request whose body stalls can be aborted", async () => {
    const { url, fetch } = await guarded([healthy], { native });
    const controller = new AbortController();
    const init = { body: new ReadableStream(), duplex: "half", headers: { "content-type": "application/json" } };
    const asking = ask((...args) => fetch(new Request(...args)), url, DIALECT, { ...init, signal: controller.signal });
    controller.abort();
    await expect(asking).rejects.toMatchObject({ name: "AbortError" });
  });

  test("an init that inherits its fields keeps them", async () => {
    const { url, fetch, requests } = await guarded([healthy], { native });
    const inheriting = (input, init) => fetch(input, Object.create(init));
    await (await ask(inheriting, url, DIALECT, { headers: { "x-key": "k" } })).text();
    expect(requests).toMatchObject([{ headers: { "x-key": "k" }, body: { model: "m" } }]);
  });

  test("the body can be read into the caller's own buffer", async () => {
    const { url, fetch, requests } = await guarded([healthy], { native });
    const reader = (await ask(fetch, url, DIALECT)).body.getReader({ mode: "byob" });
    const parts = [];
    do parts.push((await reader.read(new Uint8Array(100))).value);
    while (parts.at(-1).length > 0);
    expect(Buffer.concat(parts).toString()).toBe(requests[0].sent);
  });

  test("the caller's abort ends the read with the caller's reason", async () => {
    const { url, fetch, requests } = await guarded([{ ...healthy, edit: firstFrames, hangs: true }], { native });
    const controller = new AbortController();
    const reading = (await ask(fetch, url, DIALECT, { signal: controller.signal })).text();
    const reason = new Error("no longer needed");
    controller.abort(reason);
    await expect(reading).rejects.toBe(reason);
    await requests[0].closed;
  });

  test.each([true, false])("cancelling the body hangs up (after a read: %s)", async (reads) => {
    const { url, fetch, requests } = await guarded([{ ...healthy, edit: firstFrames, hangs: true }], { native });
    const reader = (await ask(fetch, url, DIALECT)).body.getReader();
    if (reads) await reader.read();
    await reader.cancel();
    await requests[0].closed;
    expect(requests[0].hungUp).toBe(true);
  });

  test("a broken connection fails the read as it does natively", async () => {
    const { url, fetch } = await guarded([{ ...healthy, edit: firstFrames, resets: true }], { native });
    await expect((await ask(fetch, url, DIALECT)).text()).rejects.toMatchObject({
      name: "TypeError",
      message: "terminated",
    });
  });
});

test("a wrong address and an aborted signal are refused in fetch's own words", async () => {
  const failure = (promise) => promise.catch(({ name, message }) => ({ name, message }));
  const { url, fetch } = await guarded([healthy]);
  for (const call of [(f) => f("no address"), (f) => ask(f, url, DIALECT, { signal: AbortSignal.abort() })]) {
    expect(await failure(call(fetch))).toEqual(await failure(call(globalThis.fetch)));
  }
});

test.each([
  [
    "an error response",
    new Response("data: {}\n\n", { status: 500, headers: { "content-type": "text/event-stream" } }),
  ],
  ["a response that is no stream", Response.json({ text: LOOP })],
])("%s is the very object that fetch gave", async (_, response) => {
  expect(
    await ask(
      guardFetch(async () => response),
      "http://127.0.0.1",
      DIALECT,
      { body: JSON.stringify({ model: "m", stream: !response.ok }) },
    ),
  ).toBe(response);
});

test("a call that is not to a model gets its arguments as they were", async () => {
  const seen = [];
  const init = { method: "POST", body: '{"content":"hello"}' };
  await guardFetch(async (...args) => new Response(String(seen.push(args))))(
    "http://127.0.0.1/channels/1/messages",
    init,
  );
  expect(seen[0][1]).toBe(init);
});

test("upstream is read no faster than the caller reads", async () => {
  const frames = WIRES[DIALECT].frames([{ text: prose(5000) }], "1");
  let pulled = 0;
  const pull = (controller) => controller.enqueue(Buffer.from(frames.next(pulled++).value));
  const body = new ReadableStream({ pull }, { highWaterMark: 0 });
  const fetch = guardFetch(async () => new Response(body, { headers: { "content-type": "text/event-stream" } }));
  const reader = (await ask(fetch, "http://127.0.0.1", DIALECT)).body.getReader();
  for (let i = 0; i < 3; i++) await reader.read();
  await sleep(20);
  expect(pulled).toBe(3);
});

test("a signal that serves many requests gathers no listeners", async () => {
  const { url, fetch } = await guarded([healthy]);
  const { signal } = new AbortController();
  for (let i = 0; i < 3; i++) await (await ask(fetch, url, DIALECT, { signal })).text();
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("a request that passes two guards is guarded once", async () => {
  const inner = [];
  const native = guardFetch(fetch, { onStream: () => inner.push("stream") });
  const { url, fetch: outer, requests } = await guarded([loop], { native });
  await (await ask(outer, url, DIALECT)).text();
  expect({ inner, asked: requests.length }).toEqual({ inner: [], asked: 2 });
});

describe("a fault in the guard", () => {
  const fail = () => {
    throw new Error("broken");
  };

  test.each([
    ["the policy", { policyFor: fail }],
    ["the detector", { policyFor: () => ({ preset: "no such preset" }) }],
    ["a rewrite", { rewrite: fail, mode: "off" }],
  ])("in %s lets request and stream go on unguarded", async (_, options) => {
    const { url, fetch, requests, faults } = await guarded([{ blocks: [{ text: LOOP.slice(0, 9000) }] }], {
      ...options,
      expectsFaults: true,
    });
    expect(await (await ask(fetch, url, DIALECT)).text()).toBe(requests[0].sent);
    expect(faults).toHaveLength(1);
  });

  test("in following the caller's signal, which may be a polyfill's, lets the request go on", async () => {
    const { url, fetch, requests, faults } = await guarded([healthy], { expectsFaults: true });
    const any = vi.spyOn(AbortSignal, "any").mockImplementation(fail);
    onTestFinished(() => any.mockRestore());
    const response = await ask(fetch, url, DIALECT, { signal: new AbortController().signal });
    expect([await response.text(), faults.length]).toEqual([requests[0].sent, 1]);
  });

  test("in splitting frames loses no byte, held or not", async () => {
    const frames = [...WIRES[DIALECT].frames([{ tool: "exec", args: { command: "echo one two" } }], "1")].join("");
    const chunks = frames.match(/.{1,300}/gs);
    const { url, fetch, faults } = await guarded([], { native: fetchOf(chunks), expectsFaults: true });
    const { toString: decode } = Buffer.prototype;
    const spy = vi.spyOn(Buffer.prototype, "toString").mockImplementation(function (...args) {
      const text = decode.apply(this, args);
      return text.includes('"arguments":"mand') ? fail() : text;
    });
    onTestFinished(() => spy.mockRestore());
    expect([await (await ask(fetch, url, DIALECT)).text(), faults.length]).toEqual([frames, 1]);
  });

  test("in setting a stream up leaves no timer that throws", async () => {
    const native = fetchOf(["data: {}\n\n"]);
    const { url, fetch, faults } = await guarded([], { native, callListener: () => () => {}, expectsFaults: true });
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    vi.mocked(createHold).mockImplementationOnce(fail);
    expect(await (await ask(fetch, url, DIALECT)).text()).toBe("data: {}\n\n");
    expect(faults).toHaveLength(1);
    expect(() => vi.advanceTimersByTime(60_000)).not.toThrow();
  });

  test("in keeping or reporting a cut doesn't stop the recovery", async () => {
    const { url, fetch } = await guarded([loop, { blocks: [{ text: ANSWER }] }], {
      keep: fail,
      onEvent: fail,
      onStream: fail,
      onFault: fail,
    });
    expect(await (await ask(fetch, url, DIALECT)).text()).toContain('" port"');
  });
});
