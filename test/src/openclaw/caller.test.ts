import { expect, test } from "vitest";
import { callerOf, findCaller, findOriginOfRun } from "../../../src/openclaw/caller.ts";
import { createDirectCalls } from "../../../src/openclaw/direct-calls.ts";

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
