// Claude's protocol message by message, for what the stand-in program doesn't produce.
import { expect, test } from "vitest";
import { openClaude } from "../../../../src/transport/claude/claude.ts";
import { guardWith } from "../../../support/guard.ts";
import { ANSWER, LOOP } from "../../../support/replies.ts";

function started(layer = {}, { account, ...options } = {}) {
  const [gateway, claude] = [[], []];
  const { guard } = guardWith({ layers: [layer], ...options });
  const link = { toGateway: (each) => gateway.push(each), toHarness: (each) => claude.push(each), guard, warn() {} };
  const protocol = openClaude({ ...link, startRun: () => () => {} }, "large");
  const tell = (message) => protocol.fromHarness(message) || gateway.push(message);
  const event = (fields) => tell({ type: "stream_event", event: fields });
  const hooks = { PreToolUse: [{ hookCallbackIds: ["the gateway's"] }] };
  protocol.fromGateway({ type: "control_request", request: { subtype: "initialize", hooks } });
  tell({ type: "control_response", response: { response: { account } } });
  protocol.fromGateway({ type: "user", message: { content: "Go." } });
  const [callback_id] = claude[0].request.hooks.PostToolBatch[0].hookCallbackIds;
  return {
    gateway,
    claude,
    tell,
    event,
    say(id, text) {
      event({ type: "message_start", message: { id, usage: { input_tokens: 100 } } });
      event({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } });
    },
    endReply: () => event({ type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 5 } }),
    callHook: (input) => tell({ type: "control_request", request_id: "hook", request: { callback_id, input } }),
  };
}

test("the guard's hook joins the gateway's, and the gateway sees nothing of it", () => {
  const { gateway, claude, callHook, tell } = started();
  callHook({});
  tell(claude.at(-1));
  expect(Object.keys(claude[0].request.hooks)).toEqual(["PreToolUse", "PostToolBatch"]);
  expect(claude.at(-1).response).toEqual({ subtype: "success", request_id: "hook", response: {} });
  expect(JSON.stringify(gateway)).not.toContain("hook");
});

test("a cut spares background subagents, and a layer's ending does not", () => {
  const cut = started();
  cut.say("a", LOOP);
  expect(cut.claude.at(-1).request).toEqual({ subtype: "interrupt", spare_background_tasks: true });
  let ending;
  const ended = started({ beforeRequest: () => ({ ending }) });
  ending = "Enough.";
  ended.callHook({ agent_id: "child" });
  expect(ended.claude.slice(1)).toMatchObject([
    { request: { subtype: "interrupt", spare_background_tasks: false } },
    { response: { response: { continue: false } } },
  ]);
});

test.each([
  ["person", expect.stringMatching(new RegExp(`^\\[LLM Stream Guard: cut [^\\n]*\\]\\n\\n${ANSWER}$`))],
  ["heartbeat", ANSWER],
])("after a cut, the result of a %s's turn has a notice only if someone reads it", (trigger, expected) => {
  const { gateway, say, tell } = started({}, { trigger });
  say("a", LOOP);
  tell({ type: "result", is_error: true });
  say("b", ANSWER);
  tell({ type: "result", result: ANSWER });
  expect(gateway.filter(({ type }) => type === "result").map(({ result }) => result)).toEqual([expected]);
});

test("each request counts once: one that broke off, one of several blocks, and a subagent's", () => {
  const counted = [];
  const afterReply = ({ target }, { outcome, usage }) =>
    counted.push([target.model, outcome, usage.input, usage.output]);
  const { say, endReply, tell } = started({ afterReply });
  const block = (id, model, parent_tool_use_id) =>
    tell({ type: "assistant", parent_tool_use_id, message: { id, model, usage: { input_tokens: 70 } } });
  say("a", "Let me");
  say("b", ANSWER);
  for (const _ of [1, 2]) block("b", "large", null);
  endReply();
  tell({ type: "result", result: ANSWER });
  for (const _ of [1, 2]) block("c", "small", "toolu_1");
  expect(counted).toEqual([
    ["large", "failed", 100, 0],
    ["large", "finished", 100, 5],
    ["small", "finished", 70, 0],
  ]);
});

test("a turn in which Claude wakes by itself can be ended too", () => {
  let ending;
  const { gateway, say, endReply, tell } = started({ beforeRequest: () => ({ ending }) });
  say("a", ANSWER);
  endReply();
  tell({ type: "result", result: ANSWER });
  ending = "Paused.";
  say("b", "The task has finished.");
  tell({ type: "result", is_error: true });
  expect(gateway.at(-1)).toMatchObject({ subtype: "success", result: "Paused." });
});

test.each([
  [{ tokenSource: "CLAUDE_CODE_OAUTH_TOKEN" }, true],
  [{ subscriptionType: "Claude Max" }, true],
  [{ subscriptionType: "Claude Max", apiKeySource: "ANTHROPIC_API_KEY" }, false],
  [{ tokenSource: "ANTHROPIC_AUTH_TOKEN" }, false],
])("whether the account %j is a subscription", (account, expected) => {
  const found = [];
  started({ beforeRequest: ({ target }) => void found.push(target.isSubscription) }, { account });
  expect(found).toEqual([expected]);
});
