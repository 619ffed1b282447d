// The deployed plugin, given an API that keeps what is registered.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { liveWatchdog } from "../../../src/store/watchdog-record.ts";
import { writeFiles } from "../../support/folders.ts";
import { newInstall } from "../../support/install.ts";

async function withPlugin({ flags = ["--no-block"], stateFiles } = {}) {
  const install = newInstall({
    stateFiles: { "llm-stream-guard.json": "{ watchdog: { mode: 'off' } }", ...stateFiles },
  });
  await install.guard(["deploy", "--plugin", ...flags]);
  const gateway = await install.start();
  const file = path.join(install.state, "extensions/llm-stream-guard/dist/runtime/plugin.cjs");
  await gateway.run(`globalThis.given = {};
    const keep = (name) => (value) => void (given[name] = value);
    const api = { registerCommand: keep("command"), registerHttpRoute: keep("route"), registerService: keep("service") };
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
    expect(answer, JSON.stringify(call)).toMatch(
      isOwner ? /breaker on.*watchdog off.*No events/s : /only the gateway's owner/,
    );
  }
});

test("/guard shows the latest events, in a block that a model's name can't leave", async () => {
  const entry = (i) => ({ version: 1, time: "2026-03-04T05:06:07Z", event: "recovered", model: `m${i}\n\`\`\`@all` });
  const log = Array.from({ length: 9 }, (_, i) => `${JSON.stringify(entry(i))}\n`).join("");
  const { ask } = await withPlugin({ stateFiles: { "llm-stream-guard/audit.jsonl": log } });
  const [, inside, , more] = (await ask(OWNER)).split("```");
  expect([inside.match(/^03-04 05:06 .*/gm).map((line) => /m\d/.exec(line)[0]), more]).toEqual([
    ["m4", "m5", "m6", "m7", "m8"],
    undefined,
  ]);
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
    await gateway.run(`given.service.${step}()`);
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
    await gateway.run("given.service.stop()");
    await expect.poll(() => Boolean(liveWatchdog(install.state)), { timeout: 30_000 }).toBe(enabled);
  }
  expect(install.events("fault")).toEqual([]);
});
