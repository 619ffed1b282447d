import { expect, test } from "vitest";
import { sentenceOf } from "../../../../src/events/events.ts";
import { writeLedger } from "../../../../src/layers/spend/ledger.ts";
import { listPauses, pause, resume } from "../../../../src/layers/spend/pauses.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import {
  costing,
  heartbeat,
  job,
  meterWith,
  person,
  rowOf,
  subagentOf,
  tokens,
  turnIn,
  useClock,
} from "../../../support/spend.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];
const CENT = costing(0.01);

const messageFrom = (sender, session, tool = "sessions_send") =>
  turnIn(session, {
    prompt: `[Inter-session message] sourceSession=${sender} sourceTool=${tool} isUser=false\nHello.`,
  });

async function storeWith(days) {
  const state = temporaryFolder();
  for (const [day, rows] of Object.entries(days)) await writeLedger(state, `2026-03-${day}.json`, { rows, merged: [] });
  return state;
}

test.each([
  [{ usd: 2.5 }, 3],
  [{ tokens: 2000 }, 2],
  [{ requests: 5, usd: 99 }, 5],
])("a turn ends at %o, and the next starts anew", async (turn, sent) => {
  const { run, told } = meterWith({ spend: { turn } });
  expect([run(person()), run(person())]).toEqual([sent, sent]);
  expect(await told("reached")).toHaveLength(2);
});

test("a turn's limit covers its subagents, and lasts through the gateway's whole run", () => {
  const { ask, run } = meterWith({ spend: { turn: { requests: 5 } } });
  const first = person({ runKey: "run 1" });
  ask(first);
  expect([run(subagentOf(first), undefined, 2), run(person({ runKey: "run 1" }))]).toEqual([2, 2]);
});

test("a day's limit is told at 80%, stops everyone, and is granted once more by resume", async () => {
  useClock();
  const { ask, run, told, context, settle } = meterWith({ spend: { day: { usd: 5 } } });
  expect([run(person()), run(job())]).toEqual([5, 0]);
  expect(ask(person())).toBe(
    "LLM Stream Guard stopped here: the limit of $5.00 a day (spend.day.usd) is reached, with $5.00 used. " +
      "To go on before tomorrow, send /guard resume in the chat, or run llm-stream-guard resume.",
  );
  expect(await told()).toMatchObject([
    { outcome: "nearing", amount: 4 },
    { outcome: "reached", amount: 5 },
  ]);
  expect(resume(context).message).toBe("Granted the day's limit once more.");
  await settle();
  expect(run(person())).toBe(5);
});

test("a higher limit lifts a stop, and midnight lifts the day's but not the month's", async () => {
  const clock = useClock("2026-03-30T23:50:00Z");
  const { run, set, context, settle } = meterWith({ spend: { day: { usd: 2 } } });
  run(person());
  await settle();
  set({ spend: { day: { usd: 4 }, month: { usd: 7 } } });
  expect([listPauses(context), run(person())]).toEqual([[], 2]);
  const laterDays = [20 * MINUTE, DAY].map((ms) => clock.pass(ms) && run(person()));
  expect(laterDays).toEqual([3, 4]);
});

test("a clock that is set forward and back loses no spend, and gives no day its limit twice", async () => {
  const clock = useClock();
  const { ask, run, spent, settle } = meterWith({ spend: { day: { usd: 5 } } });
  run(person(), undefined, 3);
  clock.set("2031-01-01");
  ask(person());
  await settle({ refreshes: true });
  clock.set("2026-03-10T11:00:00Z");
  expect([run(person()), (await spent()).total.usd]).toEqual([2, 5]);
});

test("an agent's limit counts that agent alone, and the limit for all still counts it", () => {
  const { run } = meterWith({ spend: { day: { usd: 10 } }, agents: [{ match: "a*", spend: { day: { usd: 4 } } }] });
  const sent = ["main", "a1", "a2"].map((agent, place) =>
    run(turnIn(`agent:${agent}:main`), undefined, place ? 99 : 3),
  );
  expect(sent).toEqual([3, 4, 3]);
});

test("a subscription's dollars count towards the owner's limit, and towards no default", async () => {
  const { run, told } = meterWith({ spend: { day: { usd: 80 } } });
  expect(run(job("j1", { target: { isSubscription: true } }))).toBe(80);
  expect(await told("costly", "paused")).toEqual([]);
});

test("in observe, the owner is told once of each bound, and nothing is stopped", async () => {
  const { run, told, context } = meterWith({ spend: { mode: "observe", turn: { requests: 2 }, day: { usd: 5 } } });
  expect(run(job(), undefined, 60)).toBe(60);
  expect((await told("observed", "reached", "paused")).map(({ period }) => period)).toEqual(["turn", "day", "day"]);
  expect([listPauses(context), pause(context).isDone]).toEqual([[], false]);
});

test("the owner's pause stops one agent or all, but never a compaction", async () => {
  const { ask, context, settle } = meterWith();
  const other = () => turnIn("agent:other:main");
  pause(context, "Other");
  await settle();
  expect([ask(person()), ask(other())]).toEqual([undefined, expect.stringContaining("requests of the agent other")]);
  pause(context);
  expect(resume(context, "other").message).toMatch(/^Resumed .*\nStill in force for all agents/);
  await settle();
  expect([Boolean(ask(other())), ask(person({ isCompaction: true }))]).toEqual([true, undefined]);
  resume(context);
  await settle();
  expect(ask(other())).toBeUndefined();
});

test("pauses, spend and what was told all outlast a restart", async () => {
  useClock();
  const settings = { spend: { day: { usd: 60 } } };
  const before = meterWith(settings);
  before.run(job());
  pause(before.context, "other");
  await before.settle();
  const after = meterWith(settings, { state: before.state });
  expect([after.run(job()), after.run(turnIn("agent:other:main")), after.run(person())]).toEqual([0, 0, 10]);
  expect((await after.told()).map(({ outcome }) => outcome)).toEqual(["reached"]);
});

test("by default a job is paused at $50 with its subagents, and all else goes on", async () => {
  useClock();
  const { ask, run, told, context, settle } = meterWith();
  const root = job();
  ask(root);
  const child = subagentOf(root);
  expect([run(child, undefined, 20), run(subagentOf(child)), run(job())]).toEqual([20, 29, 0]);
  expect([job("j2"), heartbeat(), person()].map((turn) => ask(turn))).toEqual([undefined, undefined, undefined]);
  expect((await told("paused")).map(sentenceOf)).toEqual([
    'Paused the job "digest": it cost $50.00 today, and unattended work is paused at $50.00.',
  ]);
  resume(context);
  await settle();
  expect(run(job())).toBe(50);
});

test("a runaway job costs $50 on each day of a week, and never raises its own bound", async () => {
  const clock = useClock();
  let meter = meterWith();
  const days = [];
  for (let day = 0; day < 7; day++, clock.pass(DAY)) {
    days.push(meter.run(job(), costing(5)) * 5);
    await meter.settle({ refreshes: true });
    if (day === 4) meter = meterWith({}, { state: meter.state });
  }
  expect(days).toEqual(Array(7).fill(50));
});

test("three usual days raise a source's bound and the day's notice, and two don't", async () => {
  useClock();
  const usual = (usd) => [rowOf(usd, { source: "cron:j1", isImported: true })];
  const sent = [];
  for (const days of [
    { "07": usual(20), "09": usual(20) },
    { "01": usual(19), "07": usual(20), "09": usual(90) },
  ]) {
    const { run, told } = meterWith({}, { state: await storeWith(days) });
    sent.push([run(job()), (await told("costly")).map(({ usd }) => usd)]);
  }
  expect(sent).toEqual([
    [50, [10, 20, 40]],
    [100, [40, 80]],
  ]);
});

test("imported spend sets off no notice, pause or limit", async () => {
  useClock();
  const state = await storeWith({ 10: [rowOf(500, { source: "cron:j1", isImported: true })] });
  const { ask, told } = meterWith({ spend: { month: { usd: 100 } } }, { state });
  expect([ask(job()), await told()]).toEqual([undefined, []]);
});

test("1,000 requests in an hour pause a source that isn't billed, and the same in two hours don't", () => {
  const clock = useClock();
  const { ask, run } = meterWith();
  const free = { target: { price: undefined } };
  const slow = job("slow", free);
  for (let step = 0; step < 1500; step++, clock.pass(7200)) expect(ask(slow)).toBeUndefined();
  expect(run(job("fast", free), CENT, 2000)).toBe(1000);
});

test("two sessions that answer each other are one source, and a person in either is still answered", () => {
  const { ask } = meterWith();
  const pair = ["agent:main:main", "agent:other:main"];
  ask(person());
  let sent = 0;
  while (sent < 200 && !ask(messageFrom(pair[sent % 2], pair[(sent + 1) % 2]))) sent++;
  expect([sent, ...pair.map((session) => ask(turnIn(session)))]).toEqual([50, undefined, undefined]);
});

test("webhooks are a source by their name", () => {
  const { ask, run } = meterWith();
  expect(run(turnIn("agent:main:hook:gmail:1"))).toBe(50);
  expect(ask(turnIn("agent:main:hook:gmail:2"))).toContain("the webhook gmail");
  expect(ask(turnIn("agent:main:hook:be0e6f1c-1"))).toBeUndefined();
});

test("a person's work is never stopped: their subagents, those reports, and what follows their command", () => {
  const { run } = meterWith();
  const own = person();
  const child = subagentOf(own);
  const report = messageFrom(child.caller.session, own.caller.session, "subagent_announce");
  expect([own, child, report].map((turn) => run(turn, undefined, 1100))).toEqual([1100, 1100, 1100]);
  const followUp = heartbeat({ prompt: "An async command you ran earlier has completed." });
  expect([run(heartbeat()), run(followUp), run(subagentOf(followUp))]).toEqual([50, 200, 200]);
});

test("a person's subagent that starts late is not the heartbeat's that ran in between", () => {
  const { ask, run, layer } = meterWith();
  const own = person();
  ask(own);
  layer.onCall(own, { name: "tool_call", args: '{"id":"sessions_spawn"}' });
  ask(heartbeat());
  expect(run(subagentOf(own))).toBe(200);
});

test("each default can be switched off", async () => {
  const { run, told } = meterWith({ spend: { notice: { usd: 0 }, unattended: { usd: 0, requestsPerHour: 0 } } });
  expect([run(job(), undefined, 1100), await told()]).toEqual([1100, []]);
});

test("the notice of a costly day names who spent the most, and on which model", async () => {
  const { ask, told } = meterWith();
  ask(person(), costing(3));
  ask(job("j1", { target: { model: "huge" } }), costing(8));
  expect((await told()).map(sentenceOf)).toEqual([expect.stringMatching(/\$11\.00.*the job "digest".*acme\/huge/)]);
});

test("silent heartbeats with a large context earn advice, once a week", async () => {
  const clock = useClock();
  const { ask, told, settle } = meterWith();
  const advised = [];
  for (let day = 0; day < 9; day++, clock.pass(DAY)) {
    ask(heartbeat(), tokens({ input: 30_000 }), { isSilent: true });
    clock.pass(30 * MINUTE);
    ask(heartbeat(), tokens({ input: 30_000 }));
    await settle({ refreshes: true });
    advised.push((await told("advised")).length);
  }
  expect(advised).toEqual([0, 1, 1, 1, 1, 1, 1, 1, 2]);
  expect((await told("advised")).map(sentenceOf)[0]).toMatch(/\$6\.00.*isolatedSession/);
});

test.each([
  ["keeps missing", 0, 0, 1],
  ["works", 19_000, 0, 0],
  ["has expired in between", 0, 10 * MINUTE, 0],
])("a prompt cache that %s", async (_, cacheRead, pauseMs, advice) => {
  const clock = useClock();
  const { ask, told, settle } = meterWith();
  for (let step = 0; step < 10; step++, clock.pass(pauseMs))
    ask(person(), tokens({ input: 20_000 - cacheRead, cacheRead }));
  await settle({ refreshes: true });
  expect(await told("advised")).toHaveLength(advice);
});
