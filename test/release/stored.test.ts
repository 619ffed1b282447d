// What a release has stored opens, upgrades and uninstalls.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createAlertLimit } from "../../src/events/alert-limit.ts";
import { guardFetch } from "../../src/index.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { lastHandlerResult, takeCall, waitingCalls } from "../../src/store/handler-calls.ts";
import { incidentFiles } from "../../src/store/incidents.ts";
import { takeNote } from "../../src/store/notes.ts";
import { crashLoopToldAt, readRuns } from "../../src/store/runs.ts";
import { ownIdentity } from "../../src/system/identity.ts";
import { inGateway } from "../support/commands.ts";
import { PACKAGE, STOCK, snapshot } from "../support/install.ts";
import { startProvider } from "../support/provider.ts";
import { WIRES } from "../support/wires.ts";
import { CONFIG, fixture, RELEASES, reportOf, restore } from "./fixtures.ts";

describe.each(RELEASES)("what %s wrote", (release) => {
  const files = Object.entries(fixture(release, "files"));
  const named = (pattern) => files.filter(([name]) => pattern.test(name));
  const recordAt = (pattern) => JSON.parse(named(pattern)[0][1]);
  const entriesOf = (install) => Promise.all(Object.keys(STOCK).map(async (entry) => (await install.run(entry)).all));

  test("its blocks load this runtime", async () => {
    const install = restore(release);
    fs.cpSync(path.join(PACKAGE, "dist/runtime"), install.runtime, { recursive: true });
    expect(await entriesOf(install)).toEqual(["guarded", "guarded"]);
  });

  test("a plain deploy upgrades the block, the plugin and the skill, and changes no record", async () => {
    const install = restore(release);
    const records = () =>
      Object.entries(snapshot(install.state)).filter(([name]) => !/^(extensions|skills)|bin/.test(name));
    const before = records();
    expect(await install.status()).toMatchObject({ plugin: { files: "outdated", enabled: true }, skill: "outdated" });
    await install.guard(["deploy"]);
    expect(await install.status()).toMatchObject({ ok: true, plugin: { files: "current" }, skill: "current" });
    expect(await entriesOf(install)).toEqual(["guarded", "guarded"]);
    expect(records()).toEqual(before);
  });

  test.each([[[]], [["deploy", "--plugin"]]])("after %j, uninstall restores every byte", async (first) => {
    const install = restore(release);
    if (first.length > 0) await install.guard(first);
    await install.guard(["uninstall", "--purge"]);
    for (const [name, text] of Object.entries(STOCK)) expect(install.read(name)).toBe(text);
    expect(install.read(path.join(install.state, "openclaw.json"))).toBe(CONFIG);
    const left = Object.entries(snapshot(install.state)).flatMap(([name, [, text]]) => (text === false ? [] : name));
    expect([left.sort(), fs.existsSync(install.runtime)]).toEqual([["llm-stream-guard.json", "openclaw.json"], false]);
  });

  test("a settings file with every key keeps every value", () => {
    const settings = fixture(release, "settings");
    expect(parseSettings(JSON.stringify(settings))).toMatchObject({ settings, problems: [] });
  });

  test("its audit log gives the same report", async () => {
    expect(await reportOf(restore(release))).toMatchObject({ ...fixture(release, "report"), unreadableLines: 0 });
  });

  test("the watchdog's records open", () => {
    const { state } = restore(release);
    expect(readRuns(state).map(({ stage }) => stage)).toEqual(["stopped", "killed", "running"]);
    expect(crashLoopToldAt(state)).toBe(recordAt(/crash-loop\.json/).at);
    expect(lastHandlerResult(state)).toMatchObject({ failure: "it could not be started" });
    expect(waitingCalls(state).map((name) => takeCall(state, name).argument)).toEqual([
      expect.stringContaining("cli_"),
    ]);
    expect(takeNote(state, path.basename(named(/kill-notes/)[0][0], ".json"))).toContain("Guard killed bash");
    expect(createAlertLimit(state)("loop", 2, recordAt(/alerts\/loop/).times[0])).toBe(false);
    expect(incidentFiles(path.join(state, "workspace"))).toHaveLength(3);
  });

  test("status sees its gateway and its watchdog, were they still running", async () => {
    const install = restore(release);
    const { pid, start } = ownIdentity();
    for (const [name, text] of named(/gateways\/|\.running\.json|watchdog\.json/)) {
      const record = JSON.parse(text);
      const file = path.join(install.root, name.replace(new RegExp(`\\b${record.pid}\\.`), `${pid}.`));
      fs.writeFileSync(file, JSON.stringify({ ...record, pid, start }));
    }
    const { gateways, watchdog } = await install.status();
    const patches = { fetch: { state: "held" } };
    expect(gateways).toMatchObject([{ pid, guarded: true, runtime: { version: release }, patches }]);
    expect(watchdog.pid).toBe(pid);
  });

  // Any other bytes would cost the prompt cache, and void signed thinking.
  test.each(fixture(release, "replies"))(
    "a cut reply in $dialect goes back as it did",
    async ({ dialect, stored, sent }) => {
      const echo = guardFetch(async (_, { body }) => new Response(body));
      const response = await echo(`http://127.0.0.1${WIRES[dialect].address}`, { method: "POST", body: stored });
      expect(stored).toContain("[LLM Stream Guard: cut ");
      expect(await response.text()).toBe(sent);
    },
  );

  test("a result with its notices and its note on a kill goes back as it did", async () => {
    const { stored, sent } = fixture(release, "results");
    const provider = await startProvider(() => ({ blocks: [] }));
    onTestFinished(provider.stop);
    const init = JSON.stringify({ method: "POST", body: stored });
    await inGateway(`done(await (await fetch("${provider.url}/v1/chat/completions", ${init})).text())`);
    expect([stored, sent].map((text) => text.match(/TRUNCATED|Guard killed/g).length)).toEqual([3, 2]);
    expect(provider.requests[0].raw).toBe(sent);
  });
});
