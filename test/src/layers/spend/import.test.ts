import { expect, test } from "vitest";
import { importPastSpend } from "../../../../src/layers/spend/import.ts";
import { compactLedger } from "../../../../src/layers/spend/ledger.ts";
import { readSpend } from "../../../../src/layers/spend/summary.ts";
import { PriceList } from "../../../../src/openclaw/prices.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import { snapshot } from "../../../support/install.ts";

const until = Date.parse("2026-03-10T12:00:00Z");
const config = { agents: { defaults: { userTimezone: "UTC" } } };
const lines = (...entries) => entries.map((entry) => `${JSON.stringify(entry)}\r\n`).join("");
const prompt = (content) => ({ type: "message", message: { role: "user", content } });

function reply(time, usd, more) {
  const usage = { input: 1000 * usd, output: 0, cost: { input: usd, total: usd } };
  const message = { role: "assistant", provider: "acme", model: "large", usage, ...more };
  return { type: "message", timestamp: `2026-03-${time}:00:00Z`, message };
}

const run = (day, sessionId) => ({
  ...{ jobId: "j1", sessionId, runAtMs: Date.parse(`2026-03-${day}T01:00:00Z`) },
  ...{ provider: "acme", model: "large", usage: { input_tokens: 4000 } },
});

const chat = [prompt("Hello."), reply("08T09", 1), prompt("Read HEARTBEAT.md if it exists."), reply("09T09", 2)];
const FILES = {
  "agents/main/sessions/sessions.json": JSON.stringify({ "agent:main:main": { sessionId: "a" } }),
  "agents/main/sessions/a.jsonl": `${lines(...chat)}{"torn\n${lines(reply("10T13", 64))}`,
  "agents/main/sessions/b.jsonl.reset.2026": lines(
    ...chat,
    prompt("More."),
    reply("09T10", 8, { api: "openai-codex-responses" }),
  ),
  "agents/main/sessions/c.jsonl": lines(prompt("[cron:j1 digest] Write it."), reply("10T01", 4)),
  "agents/main/sessions/d.jsonl.zst": "not compressed",
  "cron/jobs.json": JSON.stringify({ jobs: [{ id: "j1", name: "digest" }] }),
  "cron/runs/j1.jsonl": lines(run("08", "gone"), run("09", "gone too"), run("10", "c")),
};

test("each earlier reply is counted once, and a job's older runs come from its history", async () => {
  const state = temporaryFolder(FILES);
  const before = snapshot(state);
  const importing = () => importPastSpend({ state, config, until, prices: new PriceList(() => config) });
  expect(await importing()).toEqual([expect.stringContaining("d.jsonl.zst")]);
  await compactLedger(state, Date.now() + 3 * 3_600_000);
  await importing();
  expect(await readSpend({ state, config: () => config }, { since: new Date(0), now: until })).toMatchObject({
    total: { usd: 15, subscriptionUsd: 8, estimatedUsd: 8 },
    byTrigger: { person: { usd: 1 }, heartbeat: { usd: 2 }, cron: { usd: 12 } },
    bySession: { "agent:main:main": { usd: 3 } },
    byJob: { j1: { name: "digest", usd: 12 } },
  });
  expect(snapshot(state)).toMatchObject(before);
});
