// The state machine alone, as any transport would drive it.

import { expect, test } from "vitest";
import { Reply } from "../../../src/reply/reply.ts";
import { ANSWER, LOOP } from "../../support/replies.ts";

const WHOLE = { hasHalfCall: false, canClose: true };

function replyWith(policy = {}) {
  const outcomes = [];
  const onEvent = ({ event, outcome }) => outcomes.push(outcome ?? event);
  const reply = new Reply({ policy, leash: 1, origin: () => ({ dialect: "any" }), keep: () => "/kept", onEvent });
  /** Feeds a frame a word until the reply stops, and returns the actions that differ from the one before. */
  function feed(channel, text, call) {
    const actions = [];
    for (const word of text.match(/\S+\s*/g)) {
      reply.hear(channel, word);
      const action = reply.step(call);
      if (action !== actions.at(-1)) actions.push(action);
      if (action === "stop") break;
    }
    return actions;
  }
  return { reply, feed, outcomes };
}

test("a loop is forwarded up to its verdict, asked again, and recovers", () => {
  const { reply, feed, outcomes } = replyWith();
  expect(feed("text", LOOP)).toEqual(["forward", "stop"]);
  expect(reply.settle(WHOLE)).toMatchObject({ words: [{ channel: "text" }], asksAgain: true });
  expect(reply.resume().text).toContain("kept in /kept. Asked the model again.");
  expect([...feed("text", ANSWER), reply.step(undefined, true), reply.breakOff()]).toEqual(Array(3).fill("forward"));
  expect(outcomes).toEqual(["retried", "recovered"]);
});

test("a call is held until it is whole, and the model that has made one is not asked again", () => {
  const { reply, feed, outcomes } = replyWith();
  expect([...feed("tool-args", '{"a": 1}', "open"), reply.step("complete")]).toEqual(["hold", "forward"]);
  feed("text", LOOP);
  expect(reply.settle(WHOLE).asksAgain).toBe(false);
  expect(reply.end().text).toContain("Try other words");
  expect([reply.state, outcomes]).toEqual(["over", ["ended"]]);
});

test.each([{ hasHalfCall: true }, { canClose: false }])("with %j it ends in an error", (delivery) => {
  const { reply, feed, outcomes } = replyWith();
  feed("text", LOOP);
  expect(reply.settle({ ...WHOLE, ...delivery }).asksAgain).toBe(false);
  expect([reply.end(), outcomes]).toEqual([expect.any(Error), ["failed"]]);
});

test("a later attempt that breaks off ends with the first one's notice, and no second event", () => {
  const { reply, feed, outcomes } = replyWith();
  feed("thinking", LOOP);
  reply.settle(WHOLE);
  expect([reply.resume().channel, reply.breakOff()]).toEqual(["thinking", "stop"]);
  expect(reply.settle(WHOLE).asksAgain).toBe(false);
  expect([reply.end().text, outcomes]).toEqual([expect.stringContaining("cut reasoning"), ["retried"]]);
});

test.each([
  ["observe", ["observed"]],
  ["off", []],
])("in %s nothing is held or stopped", (mode, told) => {
  const { feed, outcomes } = replyWith({ mode });
  expect([feed("tool-args", LOOP, "open"), outcomes]).toEqual([["forward"], told]);
});
