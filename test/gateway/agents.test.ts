import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { incidentFiles } from "../../src/store/incidents.ts";
import { ANSWER, LOOP } from "../support/replies.ts";
import { spin, until } from "../support/watched.ts";
import { APP, useGateway } from "./gateway.ts";

const AGENTS = { main: { default: true }, coder: { tools: { fs: { workspaceOnly: true } } } };
const SETTINGS = {
  watchdog: { sampleSeconds: 0.5, poisonPill: { seconds: 3 } },
  agents: [{ match: "main", breaker: { mode: "observe" } }],
};
let config;

const gateway = useGateway({
  files: { "llm-stream-guard.json": JSON.stringify(SETTINGS) },
  prepare({ state, guard }) {
    const file = path.join(state, "openclaw.json");
    const hasEntries = fs
      .readFileSync(path.join(APP, "docs/concepts/multi-agent.md"), "utf8")
      .includes("agents.entries");
    const list = Object.entries(AGENTS).map(([id, agent]) => ({ id, ...agent }));
    config = JSON.parse(fs.readFileSync(file, "utf8"));
    Object.assign(config.agents, hasEntries ? { entries: AGENTS } : { list });
    fs.writeFileSync(file, JSON.stringify(config));
    return guard("deploy");
  },
});

/** One turn of each agent at once. `answers` has a list for each, and an answer may depend on the last tool result. */
async function turns(answers) {
  const arrived = new Set();
  gateway.provider.script = async ({ raw, body }) => {
    const agent = raw.match(/This is for (\w+)\./)[1];
    arrived.add(agent);
    await until(() => arrived.size === Object.keys(answers).length);
    const answer = answers[agent].shift() ?? { text: ANSWER };
    const result = JSON.stringify(body.messages.findLast(({ role }) => role === "tool")?.content);
    return { blocks: [typeof answer === "function" ? answer(result) : answer], paceMs: 5 };
  };
  const ask = (agent) =>
    fetch(`http://127.0.0.1:${config.gateway.port}/v1/chat/completions`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${config.gateway.auth.token}`,
        "content-type": "application/json",
        "x-openclaw-scopes": "operator.admin,operator.write,operator.read",
      },
      body: JSON.stringify({
        model: `openclaw/${agent}`,
        messages: [{ role: "user", content: `This is for ${agent}.` }],
      }),
    }).then((response) => response.text());
  await Promise.all(Object.keys(answers).map(ask));
}

const exec = (command) => ({ tool: "exec", args: { command, yieldMs: 110_000 } });
const eventsOf = async (agent, kind) =>
  JSON.parse((await gateway.guard("events", "--json", "--agent", agent)).stdout).filter(({ event }) => event === kind);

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
