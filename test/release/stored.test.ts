// What a release has stored opens, upgrades and uninstalls.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createAlertLimit } from "../../src/events/alert-limit.ts";
import { createAuditTotals } from "../../src/events/totals.ts";
import { guardFetch } from "../../src/index.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { readCaller, readCommand, takeNote } from "../../src/store/commands.ts";
import { readStarts } from "../../src/store/gateway-starts.ts";
import { incidentFiles } from "../../src/store/incidents.ts";
import { crashLoopReport, handlerCalls, handlerResult, leftBehindRecord } from "../../src/store/kinds.ts";
import { ownIdentity } from "../../src/system/identity.ts";
import { newInstall, PACKAGE, STOCK, snapshot } from "../support/install.ts";
import { WIRES } from "../support/wires.ts";
import { CONFIG, eventsOf, fixture, RELEASES, ROOT, releasesWith, reportOf, restore, sendThrough } from "./fixtures.ts";

const filesOf = (release, pattern) => Object.entries(fixture(release, "files")).filter(([name]) => pattern.test(name));

/** Each record whose path matches: its file's name without the ending, and its fields but for the version. */
function recordsOf(release, pattern) {
  const records = filesOf(release, pattern).map(([name, text]) => {
    const { version: _, ...fields } = JSON.parse(text);
    return [path.basename(name, ".json"), fields];
  });
  expect(records).not.toEqual([]);
  return records;
}

const startGateway = () =>
  newInstall({ isGuarded: true, stateFiles: { "llm-stream-guard.json": "{ watchdog: { mode: 'off' } }" } }).start();

describe.each(RELEASES)("what %s wrote", (release) => {
  const named = (pattern) => filesOf(release, pattern);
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
    expect(readStarts(state).map(({ stage }) => stage)).toEqual(["stopped", "killed", "running"]);
    expect(crashLoopReport.read(state).at).toBe(recordAt(/crash-loop\.json/).at);
    expect(handlerResult.read(state)).toMatchObject({ failure: "it could not be started" });
    expect(handlerCalls.keys(state).map((name) => handlerCalls.take(state, name).argument)).toEqual([
      expect.stringContaining("cli_"),
    ]);
    for (const [id, { text }] of recordsOf(release, /kill-notes/)) expect(takeNote(state, id)).toBe(text);
    expect(createAlertLimit(state)("loop", 2, recordAt(/alerts\/loop/).times[0])).toBe(false);
    expect(incidentFiles(path.join(state, "workspace"))).toHaveLength(3);
  });

  test("status sees its gateway and its watchdog, were they still running", async () => {
    const install = restore(release);
    const { pid, start } = ownIdentity();
    for (const [name, text] of named(/\.running\.json|watchdog\.json/)) {
      const record = JSON.parse(text);
      const file = path.join(install.root, name.replace(new RegExp(`\\b${record.pid}\\.`), `${pid}.`));
      fs.writeFileSync(file, JSON.stringify({ ...record, pid, start }));
    }
    const { gateways, watchdog } = await install.status();
    const patches = { fetch: { state: "held" } };
    // 0.1.0 kept no report in this record, so its gateway counts as unguarded until it is restarted.
    const guarded = release === "0.1.0" ? [] : [{ pid, guarded: true, runtime: { version: release }, patches }];
    expect(gateways).toMatchObject(guarded);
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
    expect([stored, sent].map((text) => text.match(/TRUNCATED|Guard killed/g).length)).toEqual([3, 2]);
    expect((await sendThrough(await startGateway(), "openai-completions", stored)).sent).toBe(sent);
  });
});

describe.each(releasesWith("events"))("the records that %s keeps beyond those of 0.1.0", (release) => {
  test("every event is listed with all its fields, and opens by its id", async () => {
    const [install, events] = [restore(release), fixture(release, "events")];
    expect(await eventsOf(install)).toMatchObject(events);
    const oneOfEachKind = new Map(events.map(({ event, id }) => [event, id]));
    expect([...oneOfEachKind.keys()]).toEqual(expect.arrayContaining(["loop", "stuck", "cap", "runaway"]));
    for (const id of oneOfEachKind.values())
      expect(await install.guard(["events", id])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(id) });
  });

  test("the records of commands, their callers and what they left running open", () => {
    const { state, root } = restore(release);
    for (const [id, { log, ...caller }] of recordsOf(release, /callers\//))
      expect(readCaller(state, id)).toMatchObject({ ...caller, log: log.replace(ROOT, root) });
    for (const [id, command] of recordsOf(release, /commands\//)) expect(readCommand(state, id)).toMatchObject(command);
    const [[, { processes }]] = recordsOf(release, /left-behind\.json/);
    expect(leftBehindRecord.read(state).processes).toMatchObject(processes);
  });

  test("status tells when the last alert and its last test ran", async () => {
    const { "last-guard": last, "last-test": tested } = Object.fromEntries(recordsOf(release, /alerts\/last-/));
    const { alert } = await restore(release).status();
    expect(alert).toMatchObject({ lastAlert: { time: last.time }, lastTest: { time: tested.time } });
  });

  test("the metrics keep their totals without the audit log, and count no entry twice with it", async () => {
    const [[, { totals }]] = recordsOf(release, /metrics\.json/);
    const { state } = restore(release);
    const loops = Object.entries(totals).filter(([series]) => series.startsWith("loops_total"));
    expect(loops).toHaveLength(3);
    expect(await createAuditTotals(state).update()).toMatchObject(Object.fromEntries(loops));
    fs.rmSync(path.join(state, "llm-stream-guard/audit.jsonl"));
    expect(await createAuditTotals(state).update()).toEqual(totals);
  });
});

// The gateway stores a stuck run's ending, but not its note. 0.2.0 worked the note out again for each request and stored
// nothing, so such a conversation goes on without it, at the cost of one miss of the prompt cache.
describe.each(releasesWith("stuck"))("a conversation with a run that %s ended", (release) => {
  const conversations = fixture(release, "stuck");

  test.each([...new Set(conversations.map(({ run }) => run))])(
    "for %s goes on as the gateway stored it",
    async (kind) => {
      const gateway = await startGateway();
      for (const { dialect, stored, sent } of conversations.filter(({ run }) => run === kind)) {
        expect(stored).toContain("LLM Stream Guard ended this run");
        expect([stored, sent].map((text) => text.includes("you are going round in circles"))).toEqual([false, true]);
        expect((await sendThrough(gateway, dialect, stored)).sent, dialect).toBe(stored);
        // A client that has kept the note gets no second one.
        expect((await sendThrough(gateway, dialect, sent)).sent, dialect).toBe(sent);
      }
    },
  );
});
