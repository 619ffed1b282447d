import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { newSite, STOCK } from "../support/site.ts";

const SETTINGS = { "llm-stream-guard.json": "{ watchdog: { mode: 'off' } }" };
const textsOf = (findings) => findings.map(({ text, next }) => `${text} ${next ?? ""}`).join("\n");

async function deployedSite({ stateFiles, ...options } = {}) {
  const site = newSite({ ...options, stateFiles: { ...SETTINGS, ...stateFiles } });
  await site.guard(["deploy"]);
  return site;
}

test("it fails before a deploy, passes after it, and names the entry that a rebuild replaced", async () => {
  const site = newSite();
  expect((await site.guard(["status"])).exitCode).toBe(1);
  await site.guard(["deploy"]);
  expect((await site.guard(["status"])).exitCode).toBe(0);
  writeFiles(site.app, { "dist/index.js": STOCK["dist/index.js"] });
  const { exitCode, stdout } = await site.guard(["status"]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/ok +openclaw.mjs: guarded, current\n +FAIL +dist\/index.js: not guarded\n.*deploy/);
});

test("it fails on a mistake in the settings, with the line and a suggestion", async () => {
  const site = await deployedSite({ stateFiles: { "llm-stream-guard.json": "{\n  breaker: { retrys: 2 },\n}" } });
  expect(textsOf((await site.status()).problems)).toMatch(/\b2\b.*retrys.*did you mean.*retries/i);
});

test.runIf(process.platform === "linux")("it fails while a gateway from before the deploy is running", async () => {
  const site = newSite();
  const { pid } = await site.startGateway();
  await site.guard(["deploy"]);
  expect(textsOf((await site.status()).problems)).toMatch(
    new RegExp(`^PID ${pid} is running without.*gateway restart$`),
  );
});

test("it shows which patches hold in a running gateway", async () => {
  const site = await deployedSite();
  const { pid } = await site.startGateway();
  expect(await site.status()).toMatchObject({
    ok: true,
    gateways: [{ pid, guarded: true, patches: { fetch: { state: "held" }, undici: { state: "waiting" } } }],
  });
});

test("it names the layer that a new release has broken", async () => {
  const site = await deployedSite({ release: "2027.1.1" });
  fs.rmSync(path.join(site.app, "node_modules"), { recursive: true });
  await site.startGateway();
  expect(textsOf((await site.status()).problems)).toContain("the breaker layer no longer holds through undici");
});

test("it fails on a gateway that has the guard switched off", async () => {
  const site = await deployedSite();
  await site.startGateway({ LLM_STREAM_GUARD: "off" });
  expect(textsOf((await site.status()).problems)).toContain("Unset LLM_STREAM_GUARD");
});

test.each([
  ["2026.3.28", "openai/gpt", {}, /WebSocket.*\["openai\/gpt"\].params.transport: "sse"/],
  ["2026.6.6", "openai/gpt", { params: { transport: "sse" } }, /Codex app server.*agentRuntime.id: "openclaw"/],
  ["2026.9.6", "amazon-bedrock/claude", {}, /Bedrock.*No setting/],
  ["2026.9.6", "claude-cli/opus", {}, /CLI back end/],
  ["2026.9.6", "openai/gpt", { params: { transport: "sse" }, agentRuntime: { id: "openclaw" } }, /^$/],
  ["2026.9.6", "anthropic/claude", {}, /^$/],
])("on %s, the transport of %s with %j gets the warning %s", async (release, model, own, warning) => {
  const config = { agents: { defaults: { model: { primary: model }, models: { [model]: own } } } };
  const site = newSite({ release, stateFiles: { "openclaw.json": JSON.stringify(config) } });
  expect(textsOf((await site.status()).warnings)).toMatch(warning);
});
