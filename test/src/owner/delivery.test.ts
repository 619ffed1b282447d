import { expect, test } from "vitest";
import { goesToChat } from "../../../src/events/events.ts";
import { createOutbox } from "../../../src/events/outbox.ts";
import { createDelivery } from "../../../src/owner/delivery.ts";
import { temporaryFolder } from "../../support/folders.ts";

const MINUTE = 60_000;
const JOB = { agent: "main", session: "agent:main:cron:1", trigger: "cron", job: "digest" };
const ENDED = { event: "stuck", outcome: "ended", model: "m", repeated: "cat a", times: 11, ...JOB };
const SLOWED = { ...ENDED, outcome: "slowed", seconds: 900, run: { id: "a3f9", steps: 41, usd: 3.2 } };

/** `restart` keeps only what is stored. `sent` has the minute and the text of each message. */
function gateway({ files, mayCommand = true } = {}) {
  const state = temporaryFolder(files);
  const it = { minute: 0, isDown: false, tries: 0, sent: [] };
  let [ids, outbox, deliver] = [0];
  const now = () => Date.UTC(2026, 0, 1) + it.minute * MINUTE;
  async function send(_, text) {
    it.tries++;
    if (it.isDown) throw new Error("down");
    it.sent.push([it.minute, text]);
  }
  function restart() {
    outbox = createOutbox(state);
    const findChat = () => ({ channel: "telegram", to: "7", mayCommand });
    deliver = createDelivery({ state, outbox, hostCommand: "openclaw guard", findChat, send, redact: String, now });
  }
  async function at(minute, ...events) {
    it.minute = minute;
    for (const event of events) outbox.add({ id: `e${++ids}`, time: new Date(now()).toISOString(), ...event });
    await deliver();
  }
  restart();
  return Object.assign(it, { at, restart });
}

test.each([
  [true, "To stop it, send `/guard stop a3f9`; to let it go at full speed, send `/guard allow e1`."],
  [
    false,
    "To stop it, run `openclaw guard stop a3f9` on the host; to let it go at full speed, run `openclaw guard allow e1` on the host.",
  ],
])("a message names the job, the cost and the command (may use /guard: %s)", async (mayCommand, advice) => {
  const { at, sent } = gateway({ mayCommand });
  await at(0, SLOWED);
  expect(sent[0][1]).toMatch(
    /^LLM Stream Guard, about the job "digest": Slowed a run of m that repeated cat a 11 times/,
  );
  expect(sent[0][1]).toContain(`. The run had cost $3.20 in 41 steps. ${advice}`);
});

test("a job that fails every ten minutes for two days is told at growing intervals, across restarts", async () => {
  const { at, sent, restart } = gateway();
  for (let minute = 0; minute <= 48 * 60; minute += 10) {
    await at(minute, ENDED);
    if (minute % 70 === 0) restart();
  }
  expect(sent.map(([minute]) => minute / 60)).toEqual([0, 0.5, 2.5, 10.5, 34.5]);
  expect(sent[2][1]).toContain("This has now happened 16 times in 3 h.");
});

test("another job's trouble doesn't wait, and one that has stayed away for days is new", async () => {
  const { at, sent } = gateway();
  await at(0, ENDED);
  await at(1, { ...ENDED, job: "backup" });
  await at(3 * 24 * 60, ENDED);
  expect(sent.map(([, text]) => /"(\w+)"/.exec(text)[1])).toEqual(["digest", "backup", "digest"]);
  expect(sent[2][1]).not.toContain("has now happened");
});

test("what can't be delivered is tried less and less often, and goes out once after a restart", async () => {
  const it = gateway();
  it.isDown = true;
  await it.at(0, ENDED, ENDED);
  for (let minute = 1; minute <= 60; minute++) await it.at(minute);
  expect(it.tries).toBeLessThan(15);
  it.isDown = false;
  it.restart();
  for (const minute of [61, 62, 200]) await it.at(minute);
  expect(it.sent).toEqual([[61, expect.stringContaining("That was 61 min ago, and this has now happened 2 times")]]);
});

test("the owner is told, and only once, while the store can't be written", async () => {
  const { at, sent } = gateway({ files: { "llm-stream-guard": "a file in the folder's place" } });
  for (const minute of [0, 1, 2]) await at(minute, { event: "fault", part: "the audit log", cause: "ENOSPC" });
  expect(sent).toEqual([[0, expect.stringContaining("ENOSPC")]]);
});

test.each([
  [{ event: "loop", outcome: "retried", ...JOB }, false],
  [{ event: "loop", outcome: "ended", trigger: "person" }, false],
  [{ event: "loop", outcome: "ended", trigger: "heartbeat" }, true],
  [{ event: "cap", outcome: "cut", ...JOB }, false],
  [{ event: "redline" }, false],
  [{ ...ENDED, outcome: "warned" }, false],
  [{ ...SLOWED, seconds: 0 }, false],
  [{ event: "stuck", outcome: "ended", trigger: "person" }, false],
  [ENDED, true],
  [{ event: "crash-loop", outcome: "incident" }, true],
  [{ event: "spend", outcome: "costly" }, true],
  [{ event: "fault", part: "the agent patch" }, true],
  [{ event: "fault", part: "the alert command" }, false],
])("%j goes to the chat: %s", (entry, expected) => expect(goesToChat(entry)).toBe(expected));

test("a pause that follows a resume is told at once", async () => {
  const { at, sent } = gateway();
  const bound = { period: "day", unit: "requests", limit: 5, amount: 5 };
  for (const minute of [0, 1]) await at(minute, { event: "spend", outcome: "reached", ...bound, ...JOB });
  expect(sent).toEqual(
    [0, 1].map((minute) => [minute, expect.stringMatching(/^LLM Stream Guard: .*`\/guard resume`\.$/)]),
  );
});
