// Codex's protocol message by message, for what the stand-in program doesn't produce.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openCodex } from "../../../../src/transport/codex/codex.ts";
import { guardWith } from "../../../support/guard.ts";
import { LOOP, prose } from "../../../support/replies.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A turn that has begun as T1. */
function started({ start, ...options } = {}) {
  const [gateway, codex] = [[], []];
  const { guard } = guardWith(options);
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
  request("turn/start", { input: [], cwd: "/repo", ...start });
  respond("turn/start", "T1");
  return {
    gateway,
    codex,
    protocol,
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
    for (const item of itemsOf(step))
      for (const method of ["item/started", "item/completed"]) tell(method, "T1", { item });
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

const input = (text) => [{ type: "text", text }];
const usage = (total) => ({
  tokenUsage: { total: { totalTokens: total }, last: { inputTokens: 300, cachedInputTokens: 200, outputTokens: 5 } },
});

/** A turn whose first step is `items`, and what the layers get of it. */
function stepOf(items, method = "item/completed") {
  const steps = [];
  const { tell } = started({ layers: [{ beforeRequest: (_, given) => void steps.push(...given) }] });
  for (const item of items) tell(method, "T1", { item });
  tell("thread/tokenUsage/updated", "T1");
  return steps.flatMap(({ calls }) => calls);
}

test("a call's arguments hold neither Codex's shell nor the workspace's path", () => {
  const patch = { type: "fileChange", changes: [{ path: "/repo/a.txt", diff: "+a" }] };
  const items = [command("/bin/bash -lc 'cat a.txt'", "/repo"), command("/bin/zsh -lc ls", "/repo/src"), patch];
  expect(stepOf(items).map(({ name, args }) => [name, args])).toStrictEqual([
    ["exec_command", { command: "cat a.txt" }],
    ["exec_command", { command: "ls", workdir: "src" }],
    ["apply_patch", { changes: [{ path: "a.txt", diff: "+a" }] }],
  ]);
});

test("a patch that fails before it runs is a failed call, and a wait for a command is none", () => {
  const items = [
    { type: "custom_tool_call", call_id: "a", name: "apply_patch", input: "PATCH" },
    { type: "function_call", call_id: "b", name: "write_stdin", arguments: "{}" },
    { type: "custom_tool_call_output", call_id: "a", output: "apply_patch verification failed" },
    { type: "function_call_output", call_id: "b", output: "Process running" },
  ];
  expect(stepOf(items, "rawResponseItem/completed")).toMatchObject([
    {
      name: "apply_patch",
      args: { input: "PATCH" },
      result: { isError: true, text: "apply_patch verification failed" },
    },
  ]);
});

test("each request counts once: with raw events, without any item, and in a subagent's thread", () => {
  const counted = [];
  const afterReply = ({ target }, attempt) => counted.push([target.model, target.isSubscription, attempt.usage]);
  const { tell, protocol, request, respond } = started({ layers: [{ afterReply }] });
  protocol.fromHarness({ method: "account/updated", params: { authMode: "chatgptAuthTokens" } });
  protocol.fromHarness({ id: 1, result: { thread: { id: "t" }, model: "large" } });
  request("turn/start", { input: [] });
  respond("turn/start", "T2");
  tell("rawResponse/completed", "T2", { usage: usage().tokenUsage.last });
  const spawn = { type: "collabAgentToolCall", receiverThreadIds: ["child"], model: "small" };
  for (const method of ["item/started", "item/completed"]) tell(method, "T2", { item: spawn });
  for (const total of [305, 305, 610, 610]) tell("thread/tokenUsage/updated", "T2", usage(total));
  for (const threadId of ["child", "child", "stranger"])
    tell("thread/tokenUsage/updated", "C", { threadId, ...usage(305) });
  const tokens = { input: 100, cacheRead: 200, cacheWrite: 0, output: 5 };
  expect(counted).toEqual(["large", "large", "small"].map((model) => [model, true, tokens]));
});

test("the second attempt gets the person's messages that Codex has not read, and the gateway hears of it", () => {
  const { gateway, codex, request, tell, say, complete, respond } = started();
  for (const text of ["read", "unread"])
    request("turn/steer", { expectedTurnId: "T1", input: input(text), clientUserMessageId: text });
  tell("item/started", "T1", { item: { type: "userMessage", clientId: "read", content: input("read") } });
  say("T1", LOOP);
  complete("T1", "interrupted");
  expect(codex.at(-1).params.input.slice(1)).toEqual(input("unread"));
  respond(codex.at(-1).id, "T2");
  expect(gateway.at(-1)).toMatchObject({
    method: "item/completed",
    params: { turnId: "T1", item: { clientId: "unread" } },
  });
});

test("an ending says that the person's message was not read", () => {
  const { gateway, request, say, complete } = started({ settings: { breaker: { retries: 0 } } });
  request("turn/steer", { expectedTurnId: "T1", input: input("Wait.") });
  say("T1", LOOP);
  complete("T1", "interrupted");
  expect(gateway.at(-1).params.turn.items[0].text).toMatch(/did not reach the model/);
});

test("after a cut only the turn's id is swapped, and never text that holds it", () => {
  const { gateway, codex, request, say, complete, respond } = started();
  say("T1", LOOP);
  complete("T1", "interrupted");
  respond(codex.at(-1).id, "T2");
  say("T2", "This turn is T2.");
  request("turn/steer", { expectedTurnId: "T1", input: input("Is it T1?") });
  expect(gateway.at(-1).params).toMatchObject({ turnId: "T1", delta: "This turn is T2." });
  expect(codex.at(-1).params).toMatchObject({ expectedTurnId: "T2", input: input("Is it T1?") });
});

test.each([
  ["a direct chat", "Use `message(action=send)` for output.", "agent:main:main", true],
  ["a group", "Use `message(action=send)` for output.", "agent:main:telegram:group:7", false],
  ["a chat that gets the final text", "OpenClaw delivers your final answer.", "agent:main:main", false],
])("whether an ending in %s goes by the message tool", (_, value, session, isSent) => {
  const start = { additionalContext: { openclaw_source_delivery: { value } } };
  const { gateway, protocol, say, complete } = started({
    start,
    caller: { session },
    settings: { breaker: { retries: 0 } },
  });
  say("T1", LOOP);
  complete("T1", "interrupted");
  if (isSent) {
    const { id, params } = gateway.at(-1);
    const message = expect.stringMatching(/^\[LLM Stream Guard: cut .*\]$/);
    expect(params).toMatchObject({ turnId: "T1", tool: "message", arguments: { action: "send", message } });
    expect(protocol.fromGateway({ id, result: { success: true } })).toBe(true);
  }
  expect(gateway.filter(({ method }) => method === "item/tool/call")).toHaveLength(Number(isSent));
  expect(gateway.at(-1).params.turn.status).toBe("completed");
});
