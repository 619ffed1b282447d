import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { liveWatchdog } from "../../src/store/watchdog-record.ts";
import { temporaryFolder } from "../support/folders.ts";
import { isRunning, spin, until } from "../support/watched.ts";
import { expectContained, resultOfExec } from "./exec.ts";
import { APP, NODE, useGateway } from "./gateway.ts";

const gateway = useGateway({
  files: { "llm-stream-guard.json": "{ watchdog: { sampleSeconds: 0.5, poisonPill: { seconds: 3 } } }" },
});

test.each([
  ["a plain command", {}],
  ["a command on a terminal", { pty: true }],
])("%s that spins is killed, and the model's way to spare it works", async (_, args) => {
  const command = `${spin(8)}; echo SUR''VIVED`;
  const result = await resultOfExec(gateway, { command, ...args });
  expect(result).toMatch(/LLM Stream Guard killed .*poison-pill/);
  expect(result).not.toContain("SURVIVED");
  const [, advice] = result.match(/put `(.*)` before the command/);
  expect(await resultOfExec(gateway, { command: `${advice} ${command}`, ...args })).toContain("SURVIVED");
});

test.each([
  ["a plain command", {}],
  ["a command on a terminal", { pty: true }],
])("%s that computes in silence is contained with its session, and finishes", (_, args) =>
  expectContained(gateway, args),
);

test("a kill leaves an incident in the workspace and a warning in the log", async () => {
  const folder = path.join(gateway.workspace, "memory/core/incidents");
  expect(await resultOfExec(gateway, { command: "timeout 30 yes >/dev/null" })).toContain("poison-pill");
  await until(() => gateway.log().match(/poison-pill: yes.*It was killed/));
  expect(fs.readFileSync(path.join(folder, fs.readdirSync(folder).at(-1)), "utf8")).toContain("(killed) yes");
});

test("a failing command calls the handler once, through the real launcher, and a good one doesn't", async () => {
  const folder = temporaryFolder();
  const [handler, calls] = ["handler", "calls"].map((name) => path.join(folder, name));
  fs.writeFileSync(handler, `#!/bin/sh\necho "$1" >>'${calls}'\n`, { mode: 0o755 });
  const env = { HOME: gateway.home, PATH: process.env.PATH, OPENCLAW_ERROR_HANDLER: handler };
  const openclaw = (...args) => execa(NODE, [path.join(APP, "openclaw.mjs"), ...args], { env, extendEnv: false });
  await openclaw("--version");
  await expect(openclaw("config", "get", "no.such.key")).rejects.toMatchObject({ exitCode: 1 });
  await until(() => fs.existsSync(path.join(gateway.state, "llm-stream-guard/handler.json")));
  expect(JSON.parse(fs.readFileSync(calls, "utf8"))).toMatchObject({ reason: "cli_failure" });
  const audit = fs.readFileSync(path.join(gateway.state, "llm-stream-guard/audit.jsonl"), "utf8");
  expect(audit.match(/"event":"fatal"/g)).toHaveLength(1);
});

test("status shows the heartbeat, and the watchdog ends with the gateway", async () => {
  const { pid } = liveWatchdog(gateway.state);
  expect(await gateway.status()).toMatchObject({ ok: true, watchdog: { pid } });
  await gateway.stop();
  await until(() => !isRunning(pid));
  expect(fs.readdirSync(path.join(gateway.state, "llm-stream-guard/runs"))).toEqual([
    expect.stringContaining("stopped"),
  ]);
});
