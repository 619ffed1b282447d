import { expect, test } from "vitest";
import { createOutageLayer } from "../../../../src/layers/outage/layer.ts";
import { createAgentTransport } from "../../../../src/transport/agent/agent.ts";
import { guardWith } from "../../../support/guard.ts";
import { readEvents, scriptedStream } from "../../../support/routes.mjs";

/** `ask(minute, answer)` makes one request at that minute. `restart` keeps only what is stored. */
function provider() {
  let [now, layer] = [0, undefined];
  const { guard, host, events } = guardWith({
    layers: [{ onProviderResult: (...args) => layer.onProviderResult(...args) }],
  });
  const restart = () => (layer = createOutageLayer(host, () => now));
  async function ask(minute, answer, { name = "acme", signal } = {}) {
    now = minute * 60_000;
    const send = createAgentTransport(guard).wrap(scriptedStream([answer]).send);
    await readEvents(send({ id: "m", provider: name }, { messages: [] }, { signal }));
  }
  restart();
  return { ask, events, restart };
}
const WELL = [{ text: "Hello." }];

test("ten minutes of failures are told once, without secrets, and so is the recovery, across restarts", async () => {
  const { ask, events, restart } = provider();
  for (const minute of [0, 5, 9, 10, 30]) {
    await ask(minute, "401 for Authorization: Bearer abcdef0123456789abcdef");
    await ask(minute, WELL, { name: "other" });
    restart();
  }
  for (const minute of [40, 41]) await ask(minute, WELL);
  expect(events).toMatchObject([
    { outcome: "failing", provider: "acme", failures: 4, seconds: 600, cause: expect.stringMatching(/^401 for/) },
    { outcome: "recovered", provider: "acme", failures: 5, seconds: 2400 },
  ]);
  expect(JSON.stringify(events)).not.toContain("abcdef0123");
});

test("a provider that answers now and then, and requests that a person aborts, are no outage", async () => {
  const { ask, events } = provider();
  for (let minute = 0; minute < 60; minute++) await ask(minute, minute % 9 ? "529" : WELL);
  await ask(60, WELL);
  for (const minute of [61, 80]) await ask(minute, WELL, { signal: AbortSignal.abort() });
  expect(events).toEqual([]);
});

test("a provider that only times out is failing", async () => {
  const { ask, events } = provider();
  const signal = AbortSignal.abort(new DOMException("idle", "TimeoutError"));
  for (const minute of [0, 11]) await ask(minute, WELL, { signal });
  expect(events).toMatchObject([{ outcome: "failing", failures: 2 }]);
});
