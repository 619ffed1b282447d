// Orders of messages that a running program seldom produces.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openCodex } from "../../../../src/transport/codex/codex.ts";
import { guardWith } from "../../../support/guard.ts";
import { LOOP, prose } from "../../../support/replies.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A turn that has begun as T1. */
function started() {
  const [gateway, codex] = [[], []];
  const { guard } = guardWith();
  const link = {
    toGateway: (each) => gateway.push(each),
    toHarness: (each) => codex.push(each),
    guard,
    warn() {},
  };
  const protocol = openCodex({ ...link, startRun: () => () => {} });
  const request = (method, params) =>
    protocol.fromGateway({ id: method, method, params: { threadId: "t", ...params } });
  const respond = (id, turnId) => protocol.fromHarness({ id, result: { turn: { id: turnId } } });
  function tell(method, turnId, params) {
    const message = { method, params: { threadId: "t", turnId, ...params } };
    if (!protocol.fromHarness(message)) gateway.push(message);
  }
  request("turn/start", { input: [] });
  respond("turn/start", "T1");
  return {
    gateway,
    codex,
    request,
    respond,
    tell,
    asked: () => codex.map(({ method, params }) => `${method} ${params.turnId ?? ""}`.trim()),
    say: (turnId, delta) => tell("item/agentMessage/delta", turnId, { delta }),
    complete: (id, status) => tell("turn/completed", undefined, { turn: { id, status } }),
  };
}

const command = (line, cwd) => ({ type: "commandExecution", command: line, cwd, aggregatedOutput: "nothing new" });

test.each([
  ["one command in many folders", (n) => [command("git pull", `/repo/${"x".repeat(n)}`)], []],
  ["a look after each sleep", () => [{ type: "sleep", durationMs: 60_000 }, command("ls out")], []],
  [
    "results that have no text",
    (n) => [
      { type: "mcpToolCall", tool: "next", arguments: {}, result: { content: [], structuredContent: { row: n } } },
    ],
    [],
  ],
  ["one command in one folder", () => [command("git pull", "/repo")], ["turn/steer"]],
  ["one command that fails", () => [{ ...command("make"), status: "failed" }], ["turn/steer", "turn/interrupt T1"]],
  ["one that fails after 10 s", () => [{ ...command("make"), status: "failed", durationMs: 10_000 }], []],
])("%s, 40 times, is stuck only if it is the same step", (_, itemsOf, expected) => {
  const { tell, asked } = started();
  for (let step = 0; step < 40; step++) {
    for (const item of itemsOf(step)) tell("item/completed", "T1", { item });
    tell("thread/tokenUsage/updated", "T1");
  }
  expect(asked()).toEqual(expected);
});

test("steps count afresh when the person speaks", () => {
  const { tell, request, asked } = started();
  for (let step = 0; step < 20; step++) {
    request("turn/steer", { expectedTurnId: "T1" });
    tell("item/completed", "T1", { item: command("ls out") });
    tell("thread/tokenUsage/updated", "T1");
  }
  expect(asked()).toEqual([]);
});

test("a reply that Codex asks for again after each dropped connection is no loop", () => {
  const { tell, say, asked } = started();
  for (let sending = 0; sending < 8; sending++) {
    say("T1", prose(4500));
    tell("error", "T1", { willRetry: true });
  }
  expect(asked()).toEqual([]);
});

test("a second turn that won't stop still ends under the gateway's id", () => {
  const { gateway, codex, say, complete, respond } = started();
  say("T1", LOOP);
  complete("T1", "interrupted");
  respond(codex.at(-1).id, "T2");
  say("T2", LOOP);
  vi.runAllTimers();
  complete("T2", "completed");
  expect(gateway.at(-1).params.turn).toEqual({ id: "T1", status: "completed" });
});

test("a second turn that begins too late is interrupted", () => {
  const { codex, say, complete, respond, asked } = started();
  say("T1", LOOP);
  complete("T1", "interrupted");
  vi.runAllTimers();
  respond(codex.at(-1).id, "T2");
  expect(asked()).toEqual(["turn/interrupt T1", "turn/start", "turn/interrupt T2"]);
});

test("a turn that the gateway aborts during a cut is not asked again", () => {
  const { gateway, say, complete, request, asked } = started();
  say("T1", LOOP);
  request("turn/interrupt", { turnId: "T1" });
  complete("T1", "interrupted");
  expect(asked()).not.toContain("turn/start");
  expect(gateway.at(-1).params.turn.status).toBe("interrupted");
});
