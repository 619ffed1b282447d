import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { incidentFiles } from "../../../src/store/incidents.ts";
import { spin, until } from "../../support/watched.ts";
import { expectContained, resultOfExec } from "../exec.ts";
import { APP, gateway, NODE, useSettings } from "../gateway.ts";

useSettings({ watchdog: { sampleSeconds: 0.5, poisonPill: { seconds: 3 } } });

test.concurrent.each([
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

test.concurrent.each([
  ["a plain command", {}],
  ["a command on a terminal", { pty: true }],
])("%s that computes in silence is contained with its session, and finishes", (_, args) =>
  expectContained(gateway, args),
);

test.concurrent("a kill leaves an incident in the workspace and a warning in the log", async () => {
  expect(await resultOfExec(gateway, { command: "timeout 30 yes >/dev/null" })).toContain("poison-pill");
  await until(() => gateway.log().match(/poison-pill: yes.*It was killed/));
  const incidents = incidentFiles(gateway.workspace).map((file) => fs.readFileSync(file, "utf8"));
  expect(incidents).toContainEqual(expect.stringContaining("(killed) yes"));
});

test.concurrent("a failing command calls the handler once, through the real launcher, and a good one doesn't", async () => {
  const [handler, calls] = ["handler", "calls"].map((name) => path.join(gateway.home, name));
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
