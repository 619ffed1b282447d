import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { newInstall, STOCK } from "../support/install.ts";

const SETTINGS = { "llm-stream-guard.json": "{ watchdog: { mode: 'off' } }" };
const NO_MESSAGES = { "llm-stream-guard.json": "{ alert: { chat: 'none' } }" };
const textsOf = (findings) => findings.map(({ text, next }) => `${text} ${next ?? ""}`).join("\n");

async function deployedInstall({ stateFiles, ...options } = {}) {
  const install = newInstall({ ...options, stateFiles: { ...SETTINGS, ...stateFiles } });
  await install.guard(["deploy"]);
  return install;
}

test("it fails before a deploy, passes after it, and names the entry that a rebuild replaced", async () => {
  const install = newInstall();
  expect((await install.guard(["status"])).exitCode).toBe(1);
  await install.guard(["deploy"]);
  expect((await install.guard(["status"])).exitCode).toBe(0);
  writeFiles(install.app, { "dist/index.js": STOCK["dist/index.js"] });
  const { exitCode, stdout } = await install.guard(["status"]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^The gateway is not running, and the guard is not deployed as it should be\.\n/);
  expect(stdout).toMatch(/FAIL +dist\/index.js: not guarded\n.*deploy/);
  expect(stdout).not.toContain("openclaw.mjs");
  expect((await install.guard(["status", "--verbose"])).stdout).toMatch(/ok +openclaw.mjs: guarded, current/);
});

test("it fails on a mistake in the settings, with the line and a suggestion", async () => {
  const install = await deployedInstall({ stateFiles: { "llm-stream-guard.json": "{\n  breaker: { retrys: 2 },\n}" } });
  expect(textsOf((await install.status()).problems)).toMatch(/\b2\b.*retrys.*did you mean.*retries/i);
});

test.runIf(process.platform === "linux")("it fails while a gateway from before the deploy is running", async () => {
  const install = newInstall();
  const { pid } = await install.start();
  await install.guard(["deploy"]);
  expect(textsOf((await install.status()).problems)).toMatch(
    new RegExp(`^PID ${pid} is running without.*gateway restart$`),
  );
});

test("it shows which patches hold in a running gateway", async () => {
  const install = await deployedInstall();
  const { pid } = await install.start();
  expect(await install.status()).toMatchObject({
    ok: true,
    gateways: [{ pid, guarded: true, patches: { fetch: { state: "held" }, undici: { state: "waiting" } } }],
  });
});

test("a patch is said to hold only once it has been seen at work", async () => {
  const install = await deployedInstall({ stateFiles: { "openclaw.json": "{ tools: { codeMode: true } }" } });
  const gateway = await install.start();
  const expectShown = (text) =>
    expect.poll(async () => (await install.guard(["status", "--verbose"])).stdout, { timeout: 30_000 }).toContain(text);
  expect((await install.guard(["status", "--verbose"])).stdout).not.toContain("holds");
  await gateway.exec("echo for a program");
  await expectShown("child_process: in place, 1 command seen, not yet seen at work");
  await gateway.run('guard.layers().commands.expect({ command: "echo for the model" })');
  await gateway.exec("echo for the model");
  await expectShown("child_process: holds on pipes, 2 commands seen");
});

test("it names the layer that a new release has broken", async () => {
  const install = await deployedInstall({ release: "2027.1.1" });
  fs.rmSync(path.join(install.app, "node_modules"), { recursive: true });
  await install.start();
  expect(textsOf((await install.status()).problems)).toContain("the breaker layer no longer holds through undici");
});

test("it fails on a gateway that has the guard switched off", async () => {
  const install = await deployedInstall();
  await install.start(["gateway"], { LLM_STREAM_GUARD: "off" });
  expect(textsOf((await install.status()).problems)).toContain("Unset LLM_STREAM_GUARD");
});

test.each([
  ["2026.3.28", "openai/gpt", {}, "websocket", /^$/],
  ["2027.1.1", "openai/gpt", {}, "codex", /^$/],
  ["2026.9.6", "amazon-bedrock/claude", {}, "bedrock", /^$/],
  ["2026.9.6", "anthropic/claude", { agentRuntime: { id: "claude-cli" } }, "claude-cli", /^$/],
  [
    "2026.3.28",
    "claude-cli/opus",
    {},
    "claude-print",
    /guarded: output, watchdog; not guarded: loops, stuck runs, spend/,
  ],
  ["2026.9.6", "gemini-cli/pro", {}, "other", /CLI back end; not guarded: loops, stuck runs, output, spend, watchdog/],
  ["2026.9.6", "openai/gpt", { agentRuntime: { id: "copilot" } }, "other", /agentRuntime.id: "openclaw"/],
  ["2026.9.6", "openai/gpt", { params: { transport: "sse" }, agentRuntime: { id: "openclaw" } }, "http", /^$/],
  ["2026.9.6", "anthropic/claude", {}, "http", /^$/],
])("on %s, %s with %j has the route %s and the warning %s", async (release, model, own, route, warning) => {
  const config = { agents: { defaults: { model: { primary: model }, models: { [model]: own } } } };
  const install = newInstall({ release, stateFiles: { ...NO_MESSAGES, "openclaw.json": JSON.stringify(config) } });
  const { routes, warnings, unreachedModels } = await install.status();
  expect(routes).toMatchObject([{ model, route, isSeen: false }]);
  expect(textsOf(warnings)).toMatch(warning);
  expect(unreachedModels).toHaveLength(warnings.length);
});

test("an earlier release's routes go by what it has, and not by its number", async () => {
  const config = { agents: { defaults: { models: { "claude-cli/opus": {}, "openai/gpt": {} } } } };
  const stateFiles = { "openclaw.json": JSON.stringify(config) };
  const routesWith = async (release, files) =>
    (await newInstall({ release, files, stateFiles }).status()).routes.map(({ route }) => route);
  const files = { "dist/cli-backend-a.js": '"claude-stdio"', "dist/codex-runtime-plugin-install-b.js": "" };
  expect(await routesWith("2026.5.7", files)).toEqual(["claude-cli", "codex"]);
  expect(await routesWith("2026.6.33", { "dist/cli-backend-a.js": "" })).toEqual(["claude-print", "websocket"]);
});

test("a model's layers are as the settings leave them", async () => {
  const config = { agents: { defaults: { models: { "amazon-bedrock/a": {}, "anthropic/b": {} } } } };
  const settings = { caps: { mode: "off" }, breaker: { models: [{ match: "anthropic/*", mode: "observe" }] } };
  const stateFiles = { "openclaw.json": JSON.stringify(config), "llm-stream-guard.json": JSON.stringify(settings) };
  const install = newInstall({ stateFiles });
  expect((await install.status()).routes.map(({ layers }) => layers)).toEqual([
    { breaker: "on", stuck: "on", caps: "off", spend: "on", watchdog: "on" },
    { breaker: "observe", stuck: "on", caps: "off", spend: "on", watchdog: "on" },
  ]);
});

test("it warns of a layer that is off for some agents", async () => {
  const stateFiles = { "llm-stream-guard.json": '{ agents: [{ match: "coder", caps: { mode: "off" } }] }' };
  expect(textsOf((await newInstall({ stateFiles }).status()).warnings)).toContain("(caps: off for coder)");
});

test.each([
  ["--profile", ["--profile", "work"], {}],
  ["openclaw --profile", [], { OPENCLAW_PROFILE: "work", OPENCLAW_STATE_DIR: "~/.openclaw-work" }],
])("under %s, advice is for that profile", async (_, args, env) => {
  const { guard } = newInstall();
  expect((await guard(["status", ...args], { env })).stdout).toContain("deploy --plugin --profile work");
  expect((await guard(["events", "ffff", ...args], { env })).stderr).toMatch(/events --profile work$/);
  expect((await guard(["deploy", ...args], { env })).stdout).toMatch(
    /openclaw --profile work gateway restart.*status --profile work$/s,
  );
});

test("advice on an install that was named is for that install", async () => {
  const { app, guard } = newInstall();
  expect((await guard(["status", "--app-dir", app])).stdout).toContain(
    `Run: llm-stream-guard deploy --app-dir '${app}'\n`,
  );
});

test("it warns of an entry of agents that is misspelt, or that an earlier one hides", async () => {
  const stateFiles = {
    "openclaw.json": "{ agents: { list: [{ id: 'main' }, { id: 'Coder' }] } }",
    "llm-stream-guard.json": JSON.stringify({
      alert: { chat: "none" },
      agents: ["codr", "coder", "*", "main"].map((match) => ({ match })),
    }),
  };
  expect(textsOf((await newInstall({ stateFiles }).status()).warnings)).toMatch(/^.*"codr".*\n.*"main".*main, coder$/);
});

test("its first line says whether the gateway is guarded, and with nothing to do there is little else", async () => {
  const install = await deployedInstall({ stateFiles: NO_MESSAGES });
  const lines = async (settings) => {
    writeFiles(install.state, { "llm-stream-guard.json": JSON.stringify({ alert: { chat: "none" }, ...settings }) });
    return (await install.guard(["status"])).stdout.split("\n");
  };
  expect((await lines())[0]).toMatch(/^The gateway is not running\. When it starts, .* will guard it\.$/);
  await install.start();
  if (process.platform === "linux")
    expect(await lines()).toEqual([
      expect.stringMatching(/^The gateway is guarded by/),
      expect.stringMatching(/^Nothing/),
    ]);
  expect((await lines({ caps: { mode: "off" } }))[0]).toMatch(/^The gateway is partly guarded/);
  expect((await lines({ mode: "observe" }))[0]).toBe("The gateway is not guarded: the guard only observes.");
});

test("deploy and status say when nobody would be told, and still succeed", async () => {
  const { guard, state } = newInstall({ stateFiles: { "openclaw.json": "{}" } });
  const says = (stdout) => ({ exitCode: 0, stdout: expect.stringMatching(stdout) });
  expect(await guard(["deploy"])).toMatchObject(says(/Nobody would be told.*\n.*deploy --plugin/));
  expect(await guard(["deploy", "--plugin"])).toMatchObject(says(/Nobody would be told.*\n.*ownerAllowFrom/));
  expect(await guard(["status"])).toMatchObject(says(/nobody would be told.*\n.*ownerAllowFrom/));
  const config = JSON.parse(fs.readFileSync(path.join(state, "openclaw.json"), "utf8"));
  writeFiles(state, { "openclaw.json": JSON.stringify({ ...config, channels: { telegram: { allowFrom: [7] } } }) });
  expect(await guard(["status", "--verbose"])).toMatchObject(says(/ok +they go to 7 on Telegram/));
});
