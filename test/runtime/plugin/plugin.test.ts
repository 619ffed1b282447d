// The deployed plugin, given an API that keeps what is registered.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { liveWatchdog } from "../../../src/store/watchdog-record.ts";
import { writeFiles } from "../../support/folders.ts";
import { newInstall } from "../../support/install.ts";
import { QUICK, spin } from "../../support/watched.ts";

async function withPlugin({ flags = ["--no-block"], stateFiles } = {}) {
  const install = newInstall({
    stateFiles: { "openclaw.json": "{}", "llm-stream-guard.json": "{ watchdog: { mode: 'off' } }", ...stateFiles },
  });
  await install.guard(["deploy", "--plugin", ...flags]);
  const gateway = await install.start();
  const file = path.join(install.state, "extensions/llm-stream-guard/dist/runtime/plugin.cjs");
  await gateway.run(`globalThis.given = { services: {}, sent: [] };
    const keep = (name) => (value) => void (given[name] = value);
    const api = { registerCommand: keep("command"), registerHttpRoute: keep("route"), registerService: (service) => (given.services[service.id] = service) };
    const sendText = async ({ to, text }) => { if (given.failure) throw new Error(given.failure); given.sent.push([to, text]); };
    api.runtime = { channel: { outbound: { loadAdapter: async () => ({ sendText }) } } };
    api.config = require(${JSON.stringify(path.join(install.state, "openclaw.json"))});
    require(${JSON.stringify(file)}).default.register(api)`);
  const ask = async (call) => (await gateway.run(`given.command.handler(${JSON.stringify(call)})`)).text;
  return { install, gateway, ask };
}

const OWNER = { isAuthorizedSender: true, senderIsOwner: true };

test("/guard answers the owner alone, also where the gateway doesn't say who that is", async () => {
  const { ask } = await withPlugin();
  const listing = (...ownerAllowFrom) => ({
    channel: "telegram",
    senderId: "7",
    config: { commands: { ownerAllowFrom } },
  });
  for (const [call, isOwner] of [
    [{ senderIsOwner: true }, true],
    [{ senderIsOwner: true, isAuthorizedSender: false }, false],
    [{ senderIsOwner: false, ...listing("7") }, false],
    [listing(" Telegram:7"), true],
    [listing(7), true],
    [listing("discord:7", "77", "*"), false],
    [listing(), false],
    [{ gatewayClientScopes: ["operator.admin"] }, true],
    [{ gatewayClientScopes: ["operator.write"] }, false],
  ]) {
    const answer = await ask({ isAuthorizedSender: true, ...call });
    expect(answer, JSON.stringify(call)).toMatch(isOwner ? /watchdog off.*No events/s : /only the gateway's owner/);
  }
});

test("/guard shows the latest events, in which a model's name stays text", async () => {
  const entry = (i) => ({ version: 1, time: new Date(), event: "recovered", agent: `a${i}`, model: "m\n`@all" });
  const log = [0, 1, 2, 3, 4, 5, 5].map((i) => `${JSON.stringify(entry(i))}\n`).join("");
  const { ask } = await withPlugin({ stateFiles: { "llm-stream-guard/audit.jsonl": log } });
  const lines = (await ask(OWNER)).match(/^.* ago, .*/gm);
  expect(lines.map((line) => /agent a(\d)/.exec(line)[1])).toEqual(["5", "4", "3", "2", "1"]);
  expect(lines[0]).toMatch(/from `m\\n'@all` on .* And 1 like it before\.$/);
});

test("/guard pauses and resumes, and answers what it doesn't know with the list", async () => {
  const { ask } = await withPlugin();
  const say = (args) => ask({ ...OWNER, args });
  for (const args of ["pasue", "runs now", "allow", "constructor"])
    expect(await say(args)).toContain("`/guard stop RUN`");
  expect(await say("pause now")).toBe("Nothing is paused: there is no agent now. The agents are main.");
  expect(await ask({ isAuthorizedSender: true, args: "pause" })).toContain("only the gateway's owner");
  expect(await say("")).not.toContain("paused");
  expect(await say(" Pause ")).toContain("`/guard resume`");
  expect(await say("")).toContain("The owner has paused all requests");
  expect(await say("resume")).toMatch(/^Resumed all requests/);
  expect(await say("stop a3f9")).toBe("No run a3f9 is under way.\nNothing is running.");
  expect(await say("allow 3fa85f64")).toBe("The audit log has no event 3fa85f64.");
  expect(await say("spend")).toMatch(/^Today: \$0\.00 in 0 requests/);
});

const WITH_OWNER = {
  "openclaw.json": JSON.stringify({ channels: { telegram: {} }, commands: { ownerAllowFrom: ["telegram:7"] } }),
};

test("alert test goes through the gateway to the chat, and status tells of a channel that fails", async () => {
  const { install, gateway } = await withPlugin({ stateFiles: WITH_OWNER });
  await gateway.run("given.services['llm-stream-guard-messages'].start()");
  expect(await install.guard(["alert", "test"])).toMatchObject({ exitCode: 0 });
  expect(await gateway.run("given.sent")).toEqual([["7", "LLM Stream Guard: This is a test of the alerts."]]);
  await gateway.run("given.failure = 'chat not found'");
  expect(await install.guard(["alert", "test"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("not found"),
  });
  expect(await install.guard(["status"])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("not found") });
});

test.runIf(process.platform === "linux")("a kill by the watchdog's own process reaches the chat", async () => {
  const settings = { "llm-stream-guard.json": JSON.stringify({ watchdog: QUICK }) };
  const { gateway } = await withPlugin({ stateFiles: { ...WITH_OWNER, ...settings } });
  await gateway.run("given.services['llm-stream-guard-messages'].start()");
  await gateway.exec(spin());
  await expect.poll(() => gateway.run("given.sent.join()"), { timeout: 30_000 }).toMatch(/Killed bash .* spun/);
});

test("the metrics count what another process logs, and are only read", async () => {
  const { install, gateway } = await withPlugin();
  const port = await gateway.run(`new Promise((resolve) => {
    const server = require("node:http").createServer(given.route.handler);
    server.listen(0, "127.0.0.1", () => resolve(server.address().port));
  })`);
  const scrape = (method) => fetch(`http://127.0.0.1:${port}/`, { method });
  expect(await (await scrape()).text()).toContain('layer_on{layer="watchdog"} 0\n');
  const killed = { version: 1, event: "runaway", rule: "memory-leak", outcome: "killed" };
  fs.appendFileSync(path.join(install.state, "llm-stream-guard/audit.jsonl"), `${JSON.stringify(killed)}\n`);
  expect(await (await scrape()).text()).toContain('runaways_total{rule="memory-leak",outcome="killed"} 1\n');
  expect([(await scrape("POST")).status, await gateway.run("given.route.auth")]).toEqual([405, "gateway"]);
});

test.each([
  ["alone, it stops guarding while it is disabled", ["--no-block"], false],
  ["beside the block, it leaves the guard on", [], true],
])("%s", async (_, flags, staysOn) => {
  const { install, gateway } = await withPlugin({ flags });
  async function isCappedAfter(step, config) {
    writeFiles(install.state, { "openclaw.json": config });
    await gateway.run(`given.services['llm-stream-guard'].${step}()`);
    return (await gateway.exec("seq 100000")).includes("TRUNCATED");
  }
  const entry = (enabled) => JSON.stringify({ plugins: { entries: { "llm-stream-guard": { enabled } } } });
  expect(await isCappedAfter("stop", entry(true))).toBe(true);
  expect(await isCappedAfter("stop", "{ half a")).toBe(true);
  expect(await isCappedAfter("stop", entry(false))).toBe(staysOn);
  expect(await isCappedAfter("start", entry(true))).toBe(true);
});

test.runIf(process.platform === "linux")("the watchdog ends with a disabled plugin, and is back with it", async () => {
  const { install, gateway } = await withPlugin({ stateFiles: { "llm-stream-guard.json": "{}" } });
  for (const enabled of [true, false, true]) {
    const config = { plugins: { entries: { "llm-stream-guard": { enabled } } } };
    writeFiles(install.state, { "openclaw.json": JSON.stringify(config) });
    await gateway.run("given.services['llm-stream-guard'].stop()");
    await expect.poll(() => Boolean(liveWatchdog(install.state)), { timeout: 30_000 }).toBe(enabled);
  }
  expect(install.events("fault")).toEqual([]);
});
