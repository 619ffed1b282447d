// What the spend layer adds to a request and to a stream, and how long `spend` takes over a year.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createLoopsLayer } from "../../src/layers/loops/layer.ts";
import { spendOf } from "../../src/layers/spend/amounts.ts";
import { addDays } from "../../src/layers/spend/days.ts";
import { createSpendLayer } from "../../src/layers/spend/layer.ts";
import { WHOLE_ROWS, writeLedger } from "../../src/layers/spend/ledger.ts";
import { foldRows } from "../../src/layers/spend/rows.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { ABILITIES } from "../../src/transport/abilities.ts";
import { createFetchTransport } from "../../src/transport/fetch/fetch.ts";
import { Guard } from "../../src/turn/guard.ts";
import { charsOf } from "../../src/turn/usage.ts";
import { prose } from "../support/replies.ts";
import { FORMS } from "../support/tool-requests.ts";
import { WIRES } from "../support/wires.ts";
import { fetchOf, readAndParse } from "./client.ts";
import { compare, cpuMs, printAmount, printRatio } from "./measure.ts";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bench-"));
const [full, empty] = ["full", "empty"].map((name) => path.join(root, name));
const usage = { input: 2000, output: 300, cacheRead: 40_000, cacheWrite: 0 };
const price = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };

// 2,740 requests a day: half from 20 jobs, and half from 300 sessions that are new each day, on 3 models.
const today = new Date().toISOString().slice(0, 10);
for (let back = 0; back < 365; back++) {
  const rows = Array.from({ length: 2740 }, (_, n) => {
    const job = n % 2 ? `job-${n % 40}` : "";
    const session = job
      ? `agent:main:cron:${job}`
      : `agent:main:openai-user:${back}-${(n * n) % 601}-0000-0000-000000000000`;
    const whose = { agent: "main", session, trigger: job ? "cron" : "person", source: job && `cron:${job}`, job };
    return { ...whose, model: `acme/model-${n % 3}`, startedBy: "", busiestHour: 9, spend: spendOf(usage, 0.0225) };
  });
  await writeLedger(full, `${addDays(today, -back)}.json`, { rows: foldRows(rows, WHOLE_ROWS), merged: [] });
}
const folder = path.join(full, "llm-stream-guard", "spend");
const bytes = fs.readdirSync(folder).reduce((sum, name) => sum + fs.statSync(path.join(folder, name)).size, 0);
printAmount("a year of a million requests on the disk", bytes / 2 ** 20, { unit: "MB" });

const command = (state, flags) => () => {
  const env = { ...process.env, OPENCLAW_STATE_DIR: state };
  if (spawnSync(process.execPath, ["dist/cli.js", "spend", ...flags], { env, stdio: "ignore" }).status !== 0)
    throw new Error("spend failed");
};
for (const flags of [[], ["--since", "365d"], ["--since", "365d", "--json"]]) {
  const times = await compare({ baseline: command(empty, flags), subject: command(full, flags), rounds: 7 });
  printRatio(`${["spend", ...flags].join(" ")} over that year, against an empty store`, times, { target: 3 });
}

const limit = { usd: 1e9, tokens: 1e14, requests: 1e9 };
const given = { spend: { turn: limit, day: limit, month: limit, unattended: { usd: 1e9, requestsPerHour: 1e9 } } };
const { settings } = parseSettings(JSON.stringify(given));
const context = { state: full, settings: () => settings, config: () => ({}), mode: (own) => own, audit() {} };
const layer = createSpendLayer({ contextFor: () => context });
const upkeep = layer.start();

const REPEATS = 300;
const repeated = (job) => () => {
  for (let count = 0; count < REPEATS; count++) job();
};
for (const [size, steps] of [
  ["100 KB", 45],
  ["1 MB", 450],
]) {
  const batches = Array.from({ length: steps }, (_, n) => [
    { name: "exec", args: { command: `make ${n}` }, text: prose(2000) },
  ]);
  const text = JSON.stringify(FORMS["openai-completions"].build(batches, []));
  const body = JSON.parse(text);
  const caller = { agent: "main", session: "agent:main:cron:job-1" };
  const target = { url: new URL("http://127.0.0.1"), provider: "acme", model: "model-1", price };
  const times = await compare({
    baseline: repeated(() => JSON.stringify(JSON.parse(text))),
    subject: repeated(() => {
      const facts = { prompt: "Go on.", requestChars: charsOf(body), can: ABILITIES.agent };
      const turn = { id: "turn", caller, trigger: "cron", target, ...facts };
      if (layer.beforeRequest(turn, []) || !layer.wantsReply(turn)) throw new Error("the request was not metered");
      layer.afterReply(turn, { outcome: "finished", usage, outputChars: 1200 });
    }),
    clock: async (job) => (await cpuMs(job)) / REPEATS,
  });
  printRatio(`measuring, deciding on and counting a request of ${size}, against parse and stringify`, times, {
    target: 0.1,
  });
}

const onFault = (...fault) => process.exit(console.error(...fault) ?? 1);
const loops = createLoopsLayer({ policyFor: () => ({ ...settings.breaker, mode: "on" }), onEvent: onFault, onFault });
const { frames, type } = WIRES.anthropic;
const chunks = [...frames([{ text: prose(40_000) }], "1")].map((frame) => Buffer.from(frame));
const bare = fetchOf(() => chunks.values(), type);
const reading = (...layers) => {
  const fetch = createFetchTransport(new Guard({ layers, onFault }))(bare);
  return () => readAndParse(fetch, "anthropic");
};
const streams = { rounds: 41, clock: cpuMs };
printRatio(
  "a stream that is judged and metered, against judged alone",
  await compare({ baseline: reading(loops), subject: reading(loops, layer), ...streams }),
);
printRatio(
  "a stream that is only metered, against unguarded",
  await compare({ baseline: reading(), subject: reading(layer), ...streams }),
);
upkeep.stop();
await upkeep.tick();
fs.rmSync(root, { recursive: true });
