import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createAgentTransport } from "../../../src/transport/agent/agent.ts";
import { Guard } from "../../../src/turn/guard.ts";
import { readEvents, scriptedStream } from "../../support/routes.mjs";

test.each(["the hold is lifted", "the person writes"])("a request that is held goes out once %s", async (cause) => {
  let happened: string | undefined;
  const decision = { holdMs: 600_000, isHoldLifted: () => happened === "the hold is lifted" };
  const guard = new Guard({ layers: [{ beforeRequest: () => decision }] });
  const { send, requests } = scriptedStream([[{ text: "Hello." }]]);
  const wrapped = createAgentTransport(guard).wrap(send, { hasNewMessage: () => happened === "the person writes" });
  const reply = readEvents(wrapped({ id: "m" }, { messages: [{ role: "user", content: "Go." }] }));
  await sleep(300);
  expect(requests).toEqual([]);
  happened = cause;
  expect((await reply).text).toBe("Hello.");
});
