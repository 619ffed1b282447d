import { expect, test } from "vitest";
import { createNamer } from "../../../src/events/names.ts";
import { sourceName } from "../../../src/events/source.ts";
import { temporaryFolder } from "../../support/folders.ts";

const JOB = "cron:3fa85f64-5717-4562-b3fc-2c963f66afa6:run:1";

test.each([
  [JOB, { job: "digest" }, 'the job "digest"'],
  [JOB, {}, "the job 3fa85f64"],
  ["main", {}, "the main chat"],
  ["main", { trigger: "heartbeat", agent: "coder" }, "the heartbeat of agent coder"],
  ["subagent:1", {}, "a subagent"],
  ["telegram:direct:7", {}, "the Telegram chat with 7"],
  ["telegram:work:direct:7", {}, "the Telegram chat with 7"],
  ["direct:ada", {}, "the chat with ada"],
  ["telegram:group:-100:topic:4", {}, "the Telegram group -100"],
  ["matrix:channel:!a:example.org", {}, "the Matrix channel !a:example.org"],
  ["hook:gmail:1", {}, "a webhook"],
  ["openai-user:ada", {}, "an API client"],
  ["notes", {}, "the session notes"],
])("%s with %j is %s", (key, more, name) => {
  expect(sourceName({ agent: "main", session: `agent:main:${key}`, ...more })).toBe(name);
});

test("a chat or a subagent goes by the title that OpenClaw has stored, but not by one that a model wrote", () => {
  const sessions = {
    "agent:main:telegram:group:-100": { subject: "Family" },
    "agent:main:telegram:direct:7": { origin: { label: "Ada (@ada) id:7" } },
    "agent:main:subagent:1": { label: "research" },
    "agent:main:dashboard:1": { displayName: "My medical results" },
  };
  const named = createNamer(temporaryFolder({ "agents/main/sessions/sessions.json": JSON.stringify(sessions) }));
  expect(Object.keys(sessions).map((session) => sourceName(named({ agent: "main", session })))).toEqual([
    'the Telegram group "Family"',
    'the Telegram chat with "Ada (@ada)"',
    'the subagent "research"',
    "the session dashboard:1",
  ]);
});
