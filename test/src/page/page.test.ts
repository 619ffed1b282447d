import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { spendOf } from "../../../src/layers/spend/amounts.ts";
import { writeLedger } from "../../../src/layers/spend/ledger.ts";
import { pause } from "../../../src/layers/spend/pauses.ts";
import { MAX_EVENTS_READ } from "../../../src/page/facts.ts";
import { renderFile, renderTab } from "../../../src/page/page.ts";
import { viewInQuery } from "../../../src/page/view.ts";
import { failedJobs, outages, watchdogRecord } from "../../../src/store/kinds.ts";
import { temporaryFolder, writeFiles } from "../../support/folders.ts";
import { snapshot } from "../../support/install.ts";
import {
  auditLine,
  DAY_MS,
  spent,
  subjectAt,
  writeAudit,
  writeDay,
  writeMorningAfter,
  writeRuns,
} from "../../support/page.ts";

async function textOf(subject, view = { days: 7 }, now = undefined) {
  const body = (await renderTab(subject, view, now)).split("<body>")[1];
  const text = body.replace(/<[^>]*>/g, " ").replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  return text.replace(/\s+/g, " ");
}
const newSubject = (files = {}, more = {}) => {
  const state = temporaryFolder();
  writeFiles(state, files);
  return subjectAt(state, more);
};
const withModel = (model) => ({ "openclaw.json": JSON.stringify({ agents: { defaults: { model } } }) });
const KILL = { event: "runaway", outcome: "killed", rule: "poison-pill", program: "bash", processId: 7 };

test("with nothing recorded, all is well, and each part says what will show there", async () => {
  expect(await textOf(newSubject())).toMatch(
    /All is well The.*Nothing is running.*No request.*nothing to do.*names no model/,
  );
});

test("the morning after, it begins with the pause and its command, tells of it once, and changes nothing", async () => {
  const subject = newSubject();
  await writeMorningAfter(subject.state);
  writeRuns(subject.state, [{ id: "a3f9" }]);
  const before = snapshot(subject.state);
  const [top, rest] = (await textOf(subject)).split("Spent today");
  expect(top).toMatch(/1 thing to look at Paused .*"inbox triage".*\/guard resume in .*last 24 hours Killed bash/);
  expect(top.match(/inbox triage/g)).toHaveLength(1);
  expect(rest).toMatch(/^ \$56\.25 5\.9× the usual.*12 min, 41 steps, \$3\.20.*\/guard stop a3f9/);
  expect(rest).toMatch(/People \$47\.00 Heartbeats \$7\.00 Jobs \$59\.25.*Heaviest jobs inbox triage \$59\.25/);
  expect(rest).toMatch(/Worth a look.*Killed bash.*Routine.*from exec.*3 times.*looping reply/);
  expect(snapshot(subject.state)).toEqual(before);
});

test("trouble that is over leaves all well, and is at the top for a day", async () => {
  const subject = newSubject();
  writeAudit(subject.state, [auditLine(KILL, DAY_MS - 60_000)]);
  expect(await textOf(subject, { days: 1 })).toMatch(/All is well now.*last 24 hours Killed bash/);
  expect(await textOf(subject, { days: 7 }, Date.now() + 120_000)).toMatch(/All is well The.*Worth a look Killed bash/);
});

test.each([
  ["the owner's pause", (subject) => pause(subject), /You have paused all requests.*\/guard resume in/],
  [
    "a failing provider",
    ({ state }) => outages.write(state, "acme", { since: 0, failures: 9, isReported: true }),
    /provider acme is failing/,
  ],
  ["no watchdog", ({ state }) => watchdogRecord.remove(state), /watchdog is not running.*Watchdog: not guarded/],
  [
    "a failed patch",
    ({ gateways }) => Object.assign(gateways[0].patches, { fetch: { state: "failed" } }),
    /fetch patch no longer holds.*status.*Loops: not guarded/,
  ],
  [
    "a job that a pause may have left disabled",
    ({ state }) =>
      failedJobs.write(state, "j1", { source: "cron:j1", name: "digest", at: Date.now(), needsResume: false }),
    /"digest" may be disabled.*status/,
  ],
  ["no gateway", ({ gateways }) => gateways.pop(), /No gateway is running.*once a gateway runs/],
  [
    "a layer that observes",
    ({ state }) => writeFiles(state, { "llm-stream-guard.json": "{ stuck: { mode: 'observe' } }" }),
    /stuck observe.*Stuck runs: only observed/,
  ],
  ["a route out of reach", ({ state }) => writeFiles(state, withModel("some-cli/m")), /Not fully guarded: some-cli/],
])("%s is something to look at", async (_, cause, words) => {
  const subject = newSubject(withModel("acme/m"));
  cause(subject);
  const text = await textOf(subject);
  expect(text).toContain("1 thing to look at");
  expect(text).toMatch(words);
});

test("unpriced work is never shown as free, and its bars are in tokens", async () => {
  const subject = newSubject();
  const spend = spendOf({ input: 5000, output: 0, cacheRead: 0, cacheWrite: 0 }, undefined);
  await writeDay(subject.state, 0, [spent(0, { spend })]);
  const text = await textOf(subject);
  expect(text).toMatch(/Spent today unpriced.*the bars show tokens.*5\.0k/);
  expect(text).not.toContain("$");
});

test.each(["2026-03-09T04:30:00Z", "2026-11-03T04:30:00Z"])(
  "a period is whole days of the owner's, also across a change of the clock: %s",
  async (time) => {
    const timeZone = "America/New_York";
    const subject = newSubject({
      "openclaw.json": JSON.stringify({ agents: { defaults: { userTimezone: timeZone } } }),
    });
    const [first, before, midnight] = time.includes("-03-")
      ? ["2026-03-03", "2026-03-02", "2026-03-03T05:00:00Z"]
      : ["2026-10-27", "2026-10-26", "2026-10-27T04:00:00Z"];
    await writeLedger(subject.state, `${first}.json`, { rows: [spent(2)], merged: [] });
    await writeLedger(subject.state, `${before}.json`, { rows: [spent(100)], merged: [] });
    const at = (offset) => auditLine({ ...KILL, time: new Date(Date.parse(midnight) + offset) });
    writeAudit(subject.state, [at(-1), at(0)]);
    expect(await textOf(subject, { days: 7 }, Date.parse(time))).toMatch(/ to \w+ \d+ \$2\.00 .*Events 1 .*, 00:00/);
  },
);

test("of a long log it reads the newest events and says so, but finds an agent's older ones", async () => {
  const subject = newSubject();
  const routine = auditLine({ event: "recovered", agent: "main" });
  writeAudit(subject.state, [auditLine({ ...KILL, agent: "coder" }), routine.repeat(2 * MAX_EVENTS_READ)]);
  expect(await textOf(subject)).toMatch(/Events the newest 1\d,\d{3}, since .*list all of them.*events --since \d/);
  expect(await textOf(subject, { days: 7, agent: "coder" })).toMatch(/Events 1 Worth a look Killed bash/);
});

test("entries that are damaged, or of a later release, don't keep the page from opening", async () => {
  const subject = newSubject();
  const odd = [{ event: "later", job: { a: 1 }, session: 5 }, { event: "spend" }, { event: "cap", agent: ["x"] }, {}];
  writeAudit(subject.state, ['{"version":1,"ti\n', ...odd.map((each) => auditLine(each)), auditLine(KILL)]);
  expect(await textOf(subject)).toMatch(/Events 5 .*Killed bash.*Recorded an event of the kind later/);
});

test("a secret is hidden wherever it was stored", async () => {
  const [shaped, known] = [`sk-ant-api03-${"x7Qp".repeat(10)}`, "correct-horse-battery"];
  const subject = newSubject({}, { variables: () => ({ DB_PASSWORD: known }) });
  await writeMorningAfter(subject.state, `${shaped} ${known}`);
  writeRuns(subject.state, [{ id: "a3f9", job: known }]);
  fs.appendFileSync(path.join(subject.state, "loop.txt"), `${known}\n`);
  const page = await renderFile(subject, 7);
  expect(page).toContain("[redacted]");
  expect(page).not.toMatch(/x7Qp|horse/);
});

test("a link that was edited shows the nearest view", () => {
  const views = ["days=30&agent=Coder", "days=1e9&agent=../x", ""].map((query) =>
    viewInQuery(new URLSearchParams(query)),
  );
  expect(views).toEqual([{ days: 30, agent: "coder" }, { days: 7 }, { days: 7 }]);
});
