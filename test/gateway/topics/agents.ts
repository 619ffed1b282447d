import fs from "node:fs";
import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { incidentFiles } from "../../../src/store/incidents.ts";
import { ANSWER, LOOP } from "../../support/replies.ts";
import { spin, until } from "../../support/watched.ts";
import { APP, beforeStart, gateway, isDocumented, useSettings } from "../gateway.ts";

const AGENTS = { main: { default: true }, coder: { tools: { fs: { workspaceOnly: true } } } };

beforeStart(({ config }) => {
  const hasEntries = isDocumented("concepts/multi-agent.md", "agents.entries");
  const list = Object.entries(AGENTS).map(([id, agent]) => ({ id, ...agent }));
  Object.assign(config.agents, hasEntries ? { entries: AGENTS } : { list });
});
useSettings({
  watchdog: { sampleSeconds: 0.5, poisonPill: { seconds: 3 } },
  agents: [{ match: "main", breaker: { mode: "observe" } }],
});

/** One turn of each agent at once. `answers` has a list for each, and an answer may depend on the last tool result. */
function turns(answers) {
  const arrived = new Set();
  const scriptOf = (agent) => async (request, index) => {
    arrived.add(agent);
    await until(() => arrived.size === Object.keys(answers).length);
    const answer = answers[agent][index] ?? { text: ANSWER };
    const result = JSON.stringify(request.body.messages.findLast(({ role }) => role === "tool")?.content);
    return { blocks: [typeof answer === "function" ? answer(result) : answer], paceMs: 5 };
  };
  return Promise.all(Object.keys(answers).map((agent) => gateway.turn(scriptOf(agent), { agent })));
}

const exec = (command) => ({ tool: "exec", args: { command, yieldMs: 110_000 } });
let since;
beforeEach(() => {
  since = new Date().toISOString();
});
const eventsOf = async (agent, kind) =>
  (await gateway.events(kind, "--agent", agent)).filter(({ time }) => time >= since);

/** Where the gateway lists its runs by their sessions, as all but the oldest releases do. */
const namesSessions = () =>
  fs
    .readdirSync(path.join(APP, "dist"))
    .filter((name) => /^run(s|-state)-.*js$/.test(name))
    .some((name) => fs.readFileSync(path.join(APP, "dist", name), "utf8").includes("sessionIdsByKey"));

test("two agents at once each get their own events, settings and logs", async () => {
  let read;
  await turns({
    main: [exec("seq 1 70000"), { text: LOOP }],
    coder: [
      exec("seq 1 80000"),
      (result) => ({ tool: "read", args: { path: result.match(/full at (\S+?)\]/)[1], offset: 40_000, limit: 2 } }),
      (result) => {
        read = result;
        return { text: LOOP };
      },
    ],
  });
  expect(read).toContain("40000\\n40001");
  for (const [agent, command, outcome] of [
    ["main", "seq 1 70000", "observed"],
    ["coder", "seq 1 80000", "retried"],
  ]) {
    const session = namesSessions() ? { session: expect.stringContaining(`agent:${agent}:`) } : {};
    expect(await eventsOf(agent, "cap")).toMatchObject([{ command, ...session }]);
    expect(await eventsOf(agent, "loop")).toMatchObject([{ outcome, ...session }]);
  }
});

test("a kill is its own agent's, and so is its incident", async () => {
  await turns({ main: [exec("sleep 6")], coder: [exec(`echo begun; ${spin(30)}`)] });
  const { log, incident } = await until(async () => (await eventsOf("coder", "runaway"))[0]);
  expect(fs.readFileSync(log, "utf8")).toBe("begun\n");
  expect([gateway.workspace, `${gateway.workspace}-coder`].map(incidentFiles)).toEqual([[], [incident]]);
});
