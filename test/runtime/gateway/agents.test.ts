// A gateway with several agents.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { overlay } from "../../../src/settings/agents.ts";
import { incidentFiles } from "../../../src/store/incidents.ts";
import { fullLog, seq } from "../../support/commands.ts";
import { temporaryFolder, writeFiles } from "../../support/folders.ts";
import { startProvider } from "../../support/provider.ts";
import { LOOP } from "../../support/replies.ts";
import { FORMS } from "../../support/tool-requests.ts";
import { compute, spin, until, watchedInstall } from "../../support/watched.ts";

const AGENTS = { main: { default: true }, coder: { tools: { fs: { workspaceOnly: true } } }, free: {} };

async function withAgents(settings = {}) {
  const install = watchedInstall({ settings });
  writeFiles(install.state, { "openclaw.json": JSON.stringify({ agents: { entries: AGENTS } }) });
  const gateway = await install.start();
  const storage = 'globalThis[Symbol.for("openclaw.agentEvents.executionContext")]';
  await gateway.run(`void (${storage} = new (require("node:async_hooks").AsyncLocalStorage)())`);
  function as(agent, code) {
    const run = { routing: { agentId: agent, sessionKey: `agent:${agent}:1` } };
    return gateway.run(`${storage}.run({ routingByRun: new Map([[1, ${JSON.stringify(run)}]]) }, () => ${code})`);
  }
  const workspace = (agent) => path.join(install.state, agent === "main" ? "workspace" : `workspace-${agent}`);
  return { install, gateway, as, workspace, exec: (agent, command) => as(agent, `exec(${JSON.stringify(command)})`) };
}

test("requests at the same time get their own agent's limits, logs and events", async () => {
  const { install, as, workspace } = await withAgents({ agents: [{ match: "free", caps: { mode: "observe" } }] });
  const provider = await startProvider(() => ({ blocks: [{ text: "Fine." }] }));
  onTestFinished(provider.stop);
  const agents = Object.keys(AGENTS);
  await Promise.all(
    agents.map((agent) => {
      const request = FORMS.anthropic.build([[{ name: "browser", text: agent + seq(1, 9000) }]]);
      const init = { method: "POST", body: JSON.stringify({ ...request, model: agent, stream: true }) };
      return as(agent, `fetch("${provider.url}/v1/messages", ${JSON.stringify(init)}).then((r) => r.text())`);
    }),
  );
  const [main, coder, free] = agents.map((agent) => install.events("cap").find((event) => event.agent === agent));
  expect([main, coder, free].map(({ outcome }) => outcome)).toEqual(["cut", "cut", "observed"]);
  expect(main.log).toContain(path.join(install.state, "llm-stream-guard/output"));
  expect(coder).toMatchObject({ session: "agent:coder:1", log: expect.stringContaining(workspace("coder")) });
  expect(fs.readFileSync(coder.log, "utf8")).toBe(`coder${seq(1, 9000)}`);
});

test("where only the prompt names the agent, a command is that of the model that called for it", async () => {
  const { gateway } = await withAgents({ agents: [{ match: "free", mode: "off" }] });
  const provider = await startProvider(() => ({ blocks: [{ tool: "exec", args: { command: "seq 1 9000" } }] }));
  onTestFinished(provider.stop);
  async function outputFor(agent) {
    const body = JSON.stringify({ model: "m", stream: true, system: `Runtime: agent=${agent} | host=h`, messages: [] });
    await gateway.run(
      `fetch("${provider.url}/v1/messages", ${JSON.stringify({ method: "POST", body })}).then((r) => r.text())`,
    );
    return gateway.exec("seq 1 9000");
  }
  expect(await outputFor("free")).toBe(seq(1, 9000));
  expect(await outputFor("coder")).toMatch(/full at \S+workspace-coder/);
});

test("a relative folder for logs is in each agent's own workspace, and in none for a command that is nobody's", async () => {
  const { install, gateway, exec, workspace } = await withAgents({ caps: { logs: { folder: "logs" } } });
  expect(await exec("free", "seq 1 9000")).toContain(path.join(workspace("free"), "logs/exec"));
  expect(await gateway.exec("seq 1 9000")).toContain(path.join(install.state, "llm-stream-guard/output"));
});

test("a link in a confined agent's workspace doesn't lead its log out", async () => {
  const { exec, workspace } = await withAgents();
  expect(fullLog(await exec("coder", "seq 1 9000"))).toBe(seq(1, 9000));
  const [folder, outside] = [path.join(workspace("coder"), ".openclaw/artifacts"), temporaryFolder()];
  fs.rmSync(folder, { recursive: true });
  fs.symlinkSync(outside, folder);
  expect(await exec("coder", "seq 1 9000")).toContain("nothing was kept");
  expect(fs.readdirSync(outside)).toEqual([]);
});

describe("the setting that `events ID` shows lets the same pass, for its agent alone", () => {
  /** What the model was sent, and what came back. */
  async function ask({ as }, agent, batches, text = "Fine.") {
    const provider = await startProvider(() => ({ blocks: [{ text }] }));
    onTestFinished(provider.stop);
    const body = JSON.stringify({ ...FORMS.anthropic.build(batches), model: "org/M", stream: true });
    const init = JSON.stringify({ method: "POST", body });
    const reply = await as(agent, `fetch("${provider.url}/v1/messages", ${init}).then((r) => r.text())`);
    return provider.requests.map(({ raw }) => raw).join() + reply;
  }
  async function circle(setup, agent) {
    const failing = [{ name: "exec", args: { command: "make" }, text: "make: *** No rule to make target. Stop." }];
    let seen = "";
    for (let steps = 1; steps < 9; steps++) seen += await ask(setup, agent, Array(steps).fill(failing));
    return seen;
  }

  test.for([
    ["loop", (setup, agent) => ask(setup, agent, [], LOOP)],
    ["stuck", circle],
    ["cap", (setup, agent) => ask(setup, agent, [[{ name: "Browser", text: seq(1, 9000) }]])],
    ["cap", ({ exec }, agent) => exec(agent, "seq 1 9000")],
    ["runaway", ({ exec }, agent) => exec(agent, spin(6))],
  ])("%s %#", async ([kind, provoke], { skip }) => {
    skip(kind === "runaway" && process.platform !== "linux");
    const GUARDED = /LLM Stream Guard|TRUNCATED/;
    const settings = { agents: [{ match: "*", breaker: { retries: 0 } }] };
    const before = await withAgents(settings);
    expect(await provoke(before, "coder")).toMatch(GUARDED);
    const { id } = await until(() => before.install.events(kind)[0]);
    const [{ setting }] = JSON.parse((await before.install.guard(["events", id, "--json"])).stdout);
    const after = await withAgents(overlay(settings, setting));
    expect(await provoke(after, "coder")).not.toMatch(GUARDED);
    expect(await provoke(after, "main")).toMatch(GUARDED);
  });
});

describe.runIf(process.platform === "linux")("the watchdog", () => {
  test("names a kill's agent, command and log, and tells a confined agent nothing of the host", async () => {
    const { install, exec, workspace } = await withAgents();
    await exec("coder", `echo begun; : pg://me:open/sesame@db; ${spin()}`);
    const { log, incident, ...event } = await until(() => install.events("runaway")[0]);
    expect(event).toMatchObject({ agent: "coder", session: "agent:coder:1", id: expect.stringMatching(/^\w{8}$/) });
    expect(event.command).toBe(`echo begun; : pg://[redacted]@db; ${spin()}`);
    expect(fs.readFileSync(log, "utf8")).toBe("begun\n");
    expect(["main", "coder"].map((agent) => incidentFiles(workspace(agent)))).toEqual([[], [incident]]);
    expect(fs.readFileSync(incident, "utf8")).not.toMatch(/sesame|dmesg|\.openclaw/);
  });

  test("knows whose an orphan is, and keeps an incident that is nobody's out of every workspace", async () => {
    const { install, gateway, exec } = await withAgents();
    await Promise.all([exec("free", `setsid bash -c '${spin()}' >/dev/null 2>&1 &`), gateway.exec(spin())]);
    await until(() => install.events("runaway").length === 2);
    const folderOf = (agent) =>
      path.relative(
        install.state,
        path.dirname(install.events("runaway").find((each) => each.agent === agent).incident),
      );
    expect(["free", undefined].map(folderOf)).toEqual([
      "workspace-free/memory/core/incidents",
      "llm-stream-guard/incidents",
    ]);
  });

  test("goes by each agent's own rules", async () => {
    const kill = { poisonPill: { action: "kill" } };
    const { install, exec } = await withAgents({
      agents: [
        { match: "free", watchdog: { mode: "off" } },
        { match: "coder", watchdog: { ...kill, heavyWork: { morePrograms: ["node"] } } },
        { match: "main", watchdog: kill },
      ],
    });
    const outputs = await Promise.all(
      Object.keys(AGENTS).map((agent) => exec(agent, `${compute(6)} && echo SURVIVED`)),
    );
    expect(outputs.map((output) => output.includes("SURVIVED"))).toEqual([false, true, true]);
    const told = install.events("runaway").map(({ agent, outcome, reprieve }) => `${agent} ${reprieve ?? outcome}`);
    expect(told).toEqual(expect.arrayContaining(["coder heavy-work", "main killed"]));
    expect(told.join()).not.toContain("free");
  });
});
