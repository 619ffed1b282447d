// The longest that the caps hold up the gateway's event loop, when its store already has all the logs that it may.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { rewriteJson } from "../../src/json/json-text.ts";
import { commandCap } from "../../src/openclaw/results/rules.ts";
import { outcomeOf } from "../../src/openclaw/tool-outcomes.ts";
import { joinUntrusted } from "../../src/openclaw/untrusted.ts";
import { defaultSettings } from "../../src/settings/schema.ts";
import { keepText, openLog, privateOutput } from "../../src/store/output.ts";
import { createRelay } from "../../src/truncate/relay.ts";
import { inSlices } from "../../src/util/work.ts";
import { capperWith, FORMS } from "../support/tool-requests.ts";
import { compare, median, printAmount, printRatio, wallMs } from "./measure.ts";

const STORED_LOGS = 2000;
const form = FORMS["openai-completions"];
const root = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bench-"));
const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join("");

/** A store that this process has not yet seen. */
function fullStore() {
  const store = privateOutput(fs.mkdtempSync(path.join(root, "state-")));
  fs.mkdirSync(store.folder, { recursive: true });
  for (let i = 0; i < STORED_LOGS; i++) {
    const file = path.join(store.folder, `exec-${i.toString(16).padStart(16, "0")}.log`);
    fs.writeFileSync(file, "x");
    fs.utimesSync(file, Date.now() / 1000 - 3600 - i, Date.now() / 1000 - 3600 - i);
  }
  return store;
}

function* capping(text, store) {
  const body = JSON.parse(text);
  yield* capperWith({}, { keep: (tool, whole) => keepText(store, tool, whole) }).work(form.traffic, body);
  if (rewriteJson(text, body).length > text.length / 2) throw new Error("the request was not capped");
}

async function request(name, results) {
  const text = JSON.stringify(form.build(results.map((result) => [result])));
  const baseline = () => wallMs(() => JSON.stringify(JSON.parse(text)));
  const subject = () => longestTurn(capping(text, fullStore()));
  const times = await compare({ baseline, subject, clock: (job) => job(), rounds: 5 });
  printRatio(`${name}, against its parse and stringify`, times, { target: 10 });
}

async function longestTurn(work) {
  let [last, longest] = [performance.now(), 0];
  function turn() {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }
  const timer = setInterval(turn, 1);
  await inSlices(work);
  clearInterval(timer);
  turn();
  return longest;
}

const page = (n) => lines(1200, (i) => `Page ${n}, entry ${i}: some ordinary words${i % 9 ? "" : ", and an error"}`);
await request(
  "a request with 200 new floods",
  Array.from({ length: 200 }, (_, n) => ({ name: "web_fetch", args: { url: `${n}` }, text: page(n) })),
);
const row = (id) => ({ id, price: id / 8, tags: ["a", "b"], note: `row ${id} is done` });
const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const table = (mb) => JSON.stringify({ result: { rows: list(mb * 8500, row) } }, null, 1);
const keyed = (mb) => JSON.stringify(Object.fromEntries(list(mb * 11_500, (id) => [`row-${id}`, row(id)])));

/** The whole request is in the subject: its body is parsed, capped and written again. */
for (const [name, document] of [
  ["a JSON table of 10 MB", table(10)],
  ["a JSON object of 10 MB", keyed(10)],
  ["a JSON table of 60 MB", table(60)],
]) {
  const text = JSON.stringify(form.build([[{ name: "mcp__db__query", text: document }]]));
  const baseline = () => wallMs(() => JSON.parse(document));
  const options = { baseline, clock: (job) => job(), rounds: 5 };
  const inRequest = await compare({ ...options, subject: () => longestTurn(capping(text, fullStore())) });
  printRatio(`${name} in a request, against its JSON.parse`, inRequest, { target: 3 });
  const output = Buffer.from(document);
  const fromCommand = await compare({ ...options, subject: () => longestBlock(output) });
  printRatio(`${name} from a command, against its JSON.parse`, fromCommand, { target: 3 });
}

for (const kb of [16, 100, 1000]) {
  const code = `const rows = ${JSON.stringify(JSON.stringify(list(20_000, row)))}`.slice(0, kb * 1000);
  const text = JSON.stringify(form.build([[{ name: "exec", args: { code }, text: "SyntaxError" }]]));
  const times = [];
  for (let round = 0; round < 5; round++)
    times.push(await longestTurn(capperWith().work(form.traffic, JSON.parse(text))));
  printAmount(`a Code Mode program of ${kb} KB with an unclosed string`, median(times), { target: 20, unit: "ms" });
  const readings = times.map(() => {
    const began = performance.now();
    outcomeOf("exec", { code }, '{"status":"failed","telemetry":{}}', false);
    return performance.now() - began;
  });
  printAmount("  the same, as the stuck layer reads it", median(readings), { target: 20, unit: "ms" });
}

/** The longest time over one chunk of 64 KB, as a pipe gives them, or over the end. */
function longestBlock(output) {
  const log = openLog(fullStore(), "exec");
  const cap = commandCap("make", defaultSettings().caps);
  const idle = { deliver() {}, failOpen: (action) => action() };
  const relay = createRelay({
    ...cap,
    ...idle,
    tailShare: 0.25,
    join: joinUntrusted,
    foregroundMs: 1e6,
    keep: log.seal,
  });
  let longest = 0;
  for (let start = 0; start < output.length + 65_536; start += 65_536) {
    const chunk = output.subarray(start, start + 65_536);
    const began = performance.now();
    log.write(chunk);
    if (chunk.length > 0) relay.hold(chunk);
    else if (relay.end() <= 0) throw new Error("the flood was not cut");
    longest = Math.max(longest, performance.now() - began);
  }
  return longest;
}

const FLOODS = {
  "log lines": (i) => `2026-01-05T08:00:00Z INFO GET /items/${i} 200`,
  "errors that differ in a number": (i) => `ERROR push ${i} timed out`,
  "lines that are drawn over": (i) => `\x1b[1A\x1b[2Klayer ${i}`,
  "progress bars": (i) => (i % 1000 ? "" : lines(1000, (n) => `\r${n}% of ${i}`).replaceAll("\n", "")),
};
for (const [name, line] of Object.entries(FLOODS)) {
  const output = Buffer.from(lines(1_000_000, line));
  const longest = median([1, 2, 3, 4, 5].map(() => longestBlock(output)));
  printAmount(`during a flood of ${name}`, longest, { target: 50, unit: "ms" });
}
fs.rmSync(root, { recursive: true });
