// The packed package, installed and run by OpenClaw's own commands.
import path from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { listRuns } from "../../src/runs/runs.ts";
import { ANSWER, LOOP } from "../support/replies.ts";
import { beforeStart, gateway, useGateway } from "./gateway.ts";
import { startTelegram } from "./telegram.ts";

const [OWNER, GUEST] = [11, 22];
const telegram = await startTelegram();

async function installTarball() {
  const { home, openclaw } = gateway;
  const { stdout } = await execa("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", home]);
  const { stdout: help } = await openclaw("plugins", "install", "--help");
  const consent = ["--force", "--accept-capabilities"].filter((flag) => help.includes(`${flag} `));
  await openclaw("plugins", "install", path.join(home, stdout.split("\n").at(-1)), ...consent);
}

beforeStart(({ config, env }) => {
  const allowFrom = [OWNER, GUEST].map(String);
  config.channels = {
    telegram: { enabled: true, botToken: "100:test", apiRoot: telegram.url, dmPolicy: "allowlist", allowFrom },
  };
  config.commands = { allowFrom: { telegram: allowFrom }, ownerAllowFrom: [`telegram:${OWNER}`] };
  // Earlier releases would answer a change of plugins with a new, detached process, which the test couldn't stop.
  Object.assign(env, { OPENCLAW_SKIP_CHANNELS: "", OPENCLAW_NO_RESPAWN: "1" });
});
useGateway({ deploy: installTarball });

const loop = () => gateway.turn([{ blocks: [{ text: LOOP }] }, { blocks: [{ text: ANSWER }] }]);
const failing = (command) => command.catch((error) => error);

test("a loop is cut, and the metrics count it for the holder of the token alone", async () => {
  expect((await loop()).requests).toHaveLength(2);
  expect((await gateway.get("/llm-stream-guard/metrics", "wrong")).status).toBe(401);
  const metrics = await (await gateway.get("/llm-stream-guard/metrics")).text();
  expect(metrics).toContain('\nllm_stream_guard_loops_total{outcome="retried"} 1\n');
  expect(metrics).toContain("\nllm_stream_guard_faults_total 0\n");
});

test("/guard tells the owner of it, and not a guest who may use other commands", async () => {
  expect(await telegram.command(OWNER, "/guard")).toMatch(/LLM Stream Guard .*Today: .*Cut the looping reply/s);
  expect(await telegram.command(GUEST, "/guard")).toMatch(
    /^[^\n]*(requires gateway scope|only the gateway's owner)[^\n]*$/,
  );
});

test("alert test reaches the owner's chat through the gateway", async () => {
  await gateway.openclaw("guard", "alert", "test");
  expect(telegram.answers.at(-1)).toBe("LLM Stream Guard: This is a test of the alerts.");
});

test.each([
  ["a request", { blocks: [{ text: "So far." }], edit: (frames) => frames.slice(0, 2), hangs: true }],
  ["a command", { blocks: [{ tool: "exec", args: { command: "sleep 100", yieldMs: 100_000 } }] }],
])("/guard stop ends a run in the middle of %s", async (_, answer) => {
  const script = vi.fn(() => answer);
  const turn = gateway.turn(script);
  await vi.waitUntil(() => script.mock.calls.length > 0 && listRuns(gateway.state).length > 0, { timeout: 60_000 });
  const [, id] = /stop (\w{4})/.exec(await telegram.command(OWNER, "/guard runs"));
  expect(await telegram.command(OWNER, `/guard stop ${id}`)).toMatch(/^Stopped /);
  const { text, requests } = await turn;
  expect([text, requests.length]).toEqual([expect.stringContaining("the owner stopped this run"), 1]);
});

test("openclaw guard runs the guard's commands, with their options and exit codes", async () => {
  expect(JSON.parse((await gateway.openclaw("guard", "status", "--json")).stdout)).toMatchObject({
    ok: true,
    plugin: { files: "current" },
    gateways: [{ runtime: { loader: "plugin" } }],
  });
  expect((await gateway.openclaw("guard", "report", "--help")).stdout).toContain("--since");
  expect((await failing(gateway.openclaw("guard", "nonsense"))).exitCode).toBe(2);
});

test("plugins disable switches the guard off in the running gateway, and enable brings it back", async () => {
  const requestsOfLoop = async () => (await loop()).requests.length;
  const patiently = { timeout: 90_000, interval: 2000 };
  await gateway.openclaw("plugins", "disable", "llm-stream-guard");
  await expect.poll(requestsOfLoop, patiently).toBe(1);
  await expect.poll(gateway.status, patiently).toMatchObject({
    problems: [{ text: "it is disabled, so the guard is off" }],
    warnings: [],
  });
  await gateway.openclaw("plugins", "enable", "llm-stream-guard");
  await expect.poll(requestsOfLoop, patiently).toBe(2);
  expect(gateway.log()).not.toMatch(/\[LLM Stream Guard\] (?!redline)/);
});
