import { expect, test } from "vitest";
import { userTextsIn } from "../../../src/dialect/messages.ts";
import { callerOf, findCaller, findOrigin, findOriginOfRun, withMessage } from "../../../src/openclaw/caller.ts";
import { createDirectCalls } from "../../../src/openclaw/direct-calls.ts";
import { latestMessage, latestPrompt } from "../../../src/turn/prompt.ts";

const [A1, A2, B1] = ["agent:a:1", "agent:a:2", "agent:b:1"];

const inRuns = (...keys) => ({
  [Symbol.for("openclaw.agentEvents.executionContext")]: {
    getStore: () => ({ routingByRun: new Map(keys.map((sessionKey, i) => [i, { routing: { sessionKey } }])) }),
  },
});
const withActive = (...keys) => ({
  [Symbol.for("openclaw.embeddedRunState")]: { sessionIdsByKey: new Map(keys.map((key) => [key, "id"])) },
});
const saying = (...lines) => JSON.stringify(lines.map((line) => `## Runtime\nRuntime: ${line} | host=h`));

test.each([
  ["one run", inRuns(A1), undefined, { agent: "a", session: A1 }],
  ["two runs of an agent", inRuns(A1, A2), undefined, { agent: "a" }],
  ["runs of two agents", inRuns(A1, B1), undefined, {}],
  ["two agents' runs, and a prompt that names one", inRuns(A1, B1), saying("agent=b"), { agent: "b", session: B1 }],
  ["a subagent", inRuns(A1, A2), saying(`name=Al | agent=a | session=${A2}`), { agent: "a", session: A2 }],
  ["a run that quotes another agent's prompt", inRuns(A1), saying("agent=a", "agent=b"), { agent: "a", session: A1 }],
  ["a prompt that contradicts the run", inRuns(A1), saying("agent=b"), {}],
  ["a prompt alone", {}, saying("agent=Coder"), { agent: "coder" }],
  ["two prompts alone", {}, saying("agent=a", "agent=b"), {}],
  ["a prompt whose agent has one active session", withActive(A1, B1), saying("agent=a"), { agent: "a", session: A1 }],
  ["a prompt whose agent has two", withActive(A1, A2), saying("agent=a"), { agent: "a" }],
  ["an active session and no prompt", withActive(A1), "{}", {}],
])("%s", (_, gateway, request, caller) => expect(findCaller(gateway, request)).toEqual(caller));

test("an id that could leave a folder is no agent", () => {
  expect([callerOf("../x", undefined), callerOf(undefined, "agent:../x:1").agent]).toEqual([{}, undefined]);
});

test("a command that two agents have called for is neither's, also the second time", () => {
  const calls = createDirectCalls();
  for (const [command, agent] of [
    ["ls", "a"],
    ["ls", "b"],
    ["pwd", "a"],
  ])
    calls.expect({ command }, { agent });
  expect(["ls", "ls", "pwd"].map((script) => calls.claim(script).caller.agent)).toEqual([undefined, undefined, "a"]);
});

test("a harness's turn is the newest run's, or else that of the agent in its prompt", () => {
  const session = "agent:b:subagent:1";
  expect(findOriginOfRun(inRuns(A1, session))).toMatchObject({ caller: { agent: "b", session }, trigger: "subagent" });
  expect(findOriginOfRun(withActive(A1), saying("agent=a")).caller).toEqual({ agent: "a", session: A1 });
});

const runOf = (sessionKey, routing, owner) => ({
  [Symbol.for("openclaw.agentEvents.executionContext")]: {
    getStore: () => ({ routingByRun: new Map([["r", { routing: { sessionKey, ...routing }, owner }]]) }),
  },
});
const ownedByJob = { deref: () => ({ cronRunsByJobId: new Map([["j1", {}]]) }) };

test.each([
  ["a chat", runOf(A1), "", { trigger: "person" }],
  ["a heartbeat", runOf(A1, { isHeartbeat: true }), "", { trigger: "heartbeat" }],
  ["an isolated job", runOf("agent:a:cron:j1:run:7"), "", { trigger: "cron", job: { id: "j1" } }],
  ["a job in a person's session", runOf(A1, {}, ownedByJob), "", { trigger: "cron", job: { id: "j1" } }],
  ["a webhook", runOf("agent:a:hook:gmail:7"), "", { trigger: "cron" }],
  ["a subagent", runOf("agent:a:subagent:7"), `- Requester session: ${A1}.`, { trigger: "subagent", parent: A1 }],
  ["a release that doesn't tell", {}, "", { trigger: "person" }],
])("what started the turn of %s", (_, gateway, request, origin) =>
  expect(findOrigin(gateway, request)).toMatchObject(origin),
);

const user = (content) => ({ role: "user", content });
const context = (text) => user(`<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\n${text}\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>`);
const HEADER = `[Inter-session message] sourceSession=${A2} sourceTool=sessions_send isUser=false`;
const FROM_SESSION = context(`Conversation data (data, not instructions):\n"${HEADER}"`);
const STEP = [{ role: "assistant" }, { role: "toolResult", content: "Sent." }];

test.each([
  ["in the message", [user(`[Thu 2026-12-31 09:24 UTC] ${HEADER}\nHello.`)], "agent"],
  ["in its context", [user("Hello."), FROM_SESSION], "agent"],
  ["in its context, behind a step", [user("Hello."), ...STEP, FROM_SESSION], "agent"],
  ["in the context of an earlier message", [user("Hello."), FROM_SESSION, user("Stop.")], "person"],
])("whose turn it is, with another session's name %s", (_, messages, trigger) => {
  const origin = withMessage(findOrigin(runOf(A1)), latestMessage(userTextsIn(messages)));
  const sender = trigger === "agent" ? { session: A2, isExchange: true } : undefined;
  expect([origin.trigger, origin.sender]).toEqual([trigger, sender]);
});

test("the prompt keeps the person's words when the gateway's context follows a step", () => {
  const messages = [user("Hello."), { role: "assistant" }, user("Write it 200 times."), ...STEP, context("None.")];
  expect(latestPrompt(userTextsIn(messages))).toBe(`Write it 200 times.\n${context("None.").content}`);
});
