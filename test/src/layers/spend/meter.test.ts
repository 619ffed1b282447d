import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { costOfAttempt, usdOf } from "../../../../src/layers/spend/amounts.ts";
import { compactLedger, ledgerFolder, readLedger, writeLedger } from "../../../../src/layers/spend/ledger.ts";
import { foldRows, formatLedger, parseLedger } from "../../../../src/layers/spend/rows.ts";
import { heaviest, tabulate } from "../../../../src/layers/spend/summary.ts";
import { costText } from "../../../../src/layers/spend/wording.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import {
  costing,
  job,
  meterWith,
  PRICE,
  person,
  rowOf,
  subagentOf,
  tokens,
  turnIn,
  useClock,
} from "../../../support/spend.ts";

const WEEK_AGO = new Date("2026-03-03");

test("each request is kept by agent, session, model, trigger, day and job, with no text", async () => {
  useClock();
  const { ask, spent, state } = meterWith();
  ask(person({ prompt: "a private matter" }), tokens({ input: 1000, cacheRead: 3000, cacheWrite: 800, output: 100 }));
  ask(job(), costing(2));
  ask(job(), costing(3));
  const summary = await spent();
  expect(summary.total).toMatchObject({ usd: 5.33, requests: 3, cacheRead: 3000 });
  expect(summary).toMatchObject({
    byAgent: { main: { requests: 3 } },
    bySession: { "agent:main:main": { usd: 0.33, tokens: 4900 }, "agent:main:cron:j1": { usd: 5 } },
    byModel: { "acme/large": { requests: 3 } },
    byTrigger: { person: { requests: 1 }, cron: { requests: 2 } },
    byDay: { "2026-03-10": { requests: 3 } },
    byJob: { j1: { name: "digest", usd: 5 } },
  });
  const [file] = fs.readdirSync(ledgerFolder(state)).map((name) => path.join(ledgerFolder(state), name));
  expect(fs.readFileSync(file, "utf8")).not.toMatch(/private|Write it/);
  expect(fs.statSync(file).mode & 0o077).toBe(0);
});

test("a tree of subagents counts towards the job and the session that started it, and once in the total", async () => {
  const { ask, spent } = meterWith();
  const root = job();
  const child = subagentOf(root);
  for (const turn of [root, child, subagentOf(child), subagentOf(child)]) ask(turn);
  const { total, byJob, bySession, byTrigger } = await spent();
  expect([total.usd, byJob.j1.usd, byTrigger.subagent.usd, bySession[child.caller.session].usd]).toEqual([4, 4, 3, 1]);
  expect(heaviest(bySession, 5).map(([key, { usd }]) => [key, usd])).toEqual([["agent:main:cron:j1", 4]]);
});

test("estimates, subscriptions and models with no price are each shown as what they are", () => {
  const attempt = { outcome: "finished", usage: costing(2), outputChars: 400 };
  const free = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const costs = [
    costOfAttempt(person(), attempt),
    costOfAttempt(person({ requestChars: 40_000 }), { ...attempt, usage: undefined }),
    costOfAttempt(person(), { outcome: "cut", usage: tokens({ input: 10_000, output: 1 }), outputChars: 8000 }),
    costOfAttempt(person({ target: { isSubscription: true } }), attempt),
    costOfAttempt(person({ target: { price: free } }), attempt),
    costOfAttempt(person({ requestChars: 40_000 }), { outcome: "failed", outputChars: 0 }),
  ];
  expect(costs.map(costText)).toEqual(["$2.00", "~$1.10", "~$3.00", "$2.00 by subscription", "unpriced", "$0.00"]);
});

test("a cut attempt's prompt is taken to be cached as far as the session's last one was", async () => {
  const { ask, layer, spent } = meterWith();
  const turn = person({ requestChars: 44_000 });
  ask(turn, tokens({ cacheRead: 10_000 }));
  layer.afterReply(turn, { outcome: "cut", outputChars: 400 });
  expect((await spent()).total).toMatchObject({ cacheRead: 20_000, input: 1000, output: 100, estimatedRequests: 1 });
});

test("the size of the prompt selects a tier for the whole request", () => {
  const price = {
    ...PRICE,
    tieredPricing: [
      { range: [1000], input: 2, output: 20 },
      { range: [0, 1000], input: 1, output: 10 },
    ],
  };
  const costs = [999, 1000].map((input) => 1e6 * usdOf(tokens({ input, output: 1 }), price));
  expect(costs.map(Math.round)).toEqual([1009, 2020]);
});

test("a request that doesn't pass the Agent gets its price from the config, or from the install's catalog", async () => {
  const manifest = { modelCatalog: { providers: { anthropic: { models: [{ id: "claude-x", cost: PRICE }] } } } };
  const app = temporaryFolder({ "dist/extensions/anthropic/openclaw.plugin.json": JSON.stringify(manifest) });
  const providers = { proxy: { baseUrl: "http://127.0.0.1:4000/v1", models: [{ id: "m", cost: PRICE }] } };
  const { ask, spent, layer } = meterWith({}, { app, config: { models: { providers } } });
  const claude = () => person({ target: { provider: "claude-cli", model: "claude-x[1m]", price: undefined } });
  const probe = claude();
  await expect.poll(() => layer.beforeRequest(probe, []) ?? probe.target.price).toEqual(PRICE);
  const url = new URL("http://127.0.0.1:4000/v1/chat/completions");
  ask(person({ target: { url, provider: undefined, model: "m", price: undefined } }));
  ask(claude());
  expect((await spent()).byModel).toMatchObject({ "proxy/m": { usd: 1 }, "claude-cli/claude-x[1m]": { usd: 1 } });
});

test("a day ends at the owner's midnight", async () => {
  const clock = useClock("2026-03-10T18:29:00Z");
  const { ask, spent } = meterWith({}, { timeZone: "Asia/Kolkata" });
  ask(person());
  clock.pass(120_000);
  ask(person(), costing(2));
  expect((await spent({ since: WEEK_AGO })).byDay).toMatchObject({
    "2026-03-10": { usd: 1 },
    "2026-03-11": { usd: 2 },
  });
});

test("two processes write at once, and each learns what the other has spent", async () => {
  useClock();
  const limit = { spend: { day: { requests: 100 } } };
  const first = meterWith(limit);
  const second = meterWith(limit, { state: first.state });
  for (let round = 0; round < 50; round++) {
    for (const each of [first, second]) each.ask(person());
    await Promise.all([first.settle(), second.settle()]);
  }
  await first.settle({ refreshes: true });
  expect([(await first.spent()).total.requests, first.run(person())]).toEqual([100, 0]);
});

test("merging keeps every total, also when it is killed before it has removed what it merged", async () => {
  const state = temporaryFolder();
  const rows = (writer) => Array.from({ length: 200 }, (_, n) => rowOf(1, { session: `${writer}-${n}` }));
  const write = (writer) => writeLedger(state, `2026-03-01.${writer}.json`, { rows: rows(writer), merged: [] });
  const total = async () => tabulate([...(await readLedger(state, "")).days]).total.usd;
  await Promise.all(["a", "b"].map(write));
  await compactLedger(state, Date.now());
  expect(fs.readdirSync(ledgerFolder(state))).toHaveLength(2);
  await compactLedger(state, Date.now() + 3 * 3_600_000);
  await write("a");
  expect(await total()).toBe(400);
  await compactLedger(state, Date.now() + 3 * 3_600_000);
  expect([fs.readdirSync(ledgerFolder(state)), await total()]).toEqual([["2026-03-01.json"], 400]);
  expect((await readLedger(state, "")).days.get("2026-03-01")).toHaveLength(40);
});

test("the ledger keeps 400 days, whatever the clock says", async () => {
  const dayOf = (n) => new Date(n * 86_400_000).toISOString().slice(0, 10);
  const files = Array.from({ length: 402 }, (_, n) => [`llm-stream-guard/spend/${dayOf(n)}.json`, "{}"]);
  const state = temporaryFolder(Object.fromEntries(files));
  await compactLedger(state, Date.parse("2099-01-01"));
  expect(fs.readdirSync(ledgerFolder(state)).sort()).toEqual(files.slice(2).map(([file]) => path.basename(file)));
});

test("folded and stored rows keep their totals, within the bound", () => {
  const name = fc.oneof(fc.string({ maxLength: 3 }), fc.constantFrom("__proto__", "constructor"));
  const row = fc.tuple(
    fc.integer({ min: 1, max: 99 }),
    fc.record({ agent: name, session: name, model: name, source: name }),
  );
  fc.assert(
    fc.property(fc.array(row, { size: "medium" }), (given) => {
      const rows = given.map(([usd, fields]) => rowOf(usd, fields));
      const stored = parseLedger(formatLedger({ rows: foldRows(rows, 2), merged: [] })).rows;
      expect(tabulate([["day", stored]]).total).toEqual(tabulate([["day", rows]]).total);
      expect(stored.length).toBeLessThanOrEqual(25);
    }),
    { numRuns: 40 },
  );
});

test("a damaged file is named, and costs only its own rows", async () => {
  useClock();
  const { ask, spent } = meterWith({}, { state: temporaryFolder({ "llm-stream-guard/spend/2026-03-10.json": "{" }) });
  ask(person());
  expect(await spent()).toMatchObject({ total: { usd: 1 }, unreadableFiles: ["2026-03-10.json"] });
});

test("when the ledger can't be written, requests go on, the owner is told once, and nothing is lost once it can", async () => {
  const state = temporaryFolder({ "llm-stream-guard/spend": "in the way" });
  const { ask, told, spent } = meterWith({}, { state });
  for (let round = 0; round < 3; round++) {
    expect(ask(person())).toBeUndefined();
    expect(await told()).toMatchObject([{ outcome: "failed" }]);
  }
  fs.rmSync(ledgerFolder(state));
  expect((await spent()).total.requests).toBe(3);
});

test("in off, no reply is wanted and nothing is stored", async () => {
  const { ask, layer, settle, state } = meterWith({ agents: [{ match: "main", spend: { mode: "off" } }] });
  ask(person());
  await settle();
  expect([layer.wantsReply(person()), layer.wantsReply(turnIn("agent:other:main"))]).toEqual([false, true]);
  expect(fs.readdirSync(state)).toEqual([]);
});
