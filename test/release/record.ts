// `RELEASE=FOLDER npm run record` saves what the built package in FOLDER writes and offers, under its version.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLIENTS } from "../support/clients.ts";
import { edit, exec } from "../support/everyday-runs.ts";
import { writeFiles } from "../support/folders.ts";
import { newInstall, snapshot } from "../support/install.ts";
import { inTurn, startProvider } from "../support/provider.ts";
import { ANSWER, LOOP, NEXT_REQUEST } from "../support/replies.ts";
import { FORMS } from "../support/tool-requests.ts";
import { compute, isRunning, QUICK, spin, until, watchedInstall } from "../support/watched.ts";
import { WIRES } from "../support/wires.ts";
import { CONFIG, eventsOf, ROOT, reportOf, sendThrough } from "./fixtures.ts";
import { surfaceOf } from "./surface.ts";

const folder = path.resolve(process.env.RELEASE ?? ".");
const cli = path.join(folder, "dist/cli.js");
const readJson = (name) => JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));
const { version } = readJson("package.json");

const save = (name, value) =>
  writeFiles(path.join(import.meta.dirname, version), { [`${name}.json`]: `${JSON.stringify(value, null, 2)}\n` });

async function providerOf(...attempts) {
  const provider = await startProvider(inTurn(...attempts.map((blocks) => ({ blocks }))));
  onTestFinished(provider.stop);
  return provider;
}

const post = (gateway, { url }, body) =>
  gateway.run(`fetch("${url}/v1/chat/completions", ${JSON.stringify({ method: "POST", body: JSON.stringify(body) })})
    .then((response) => response.text())`);

/** Any value that the schema allows, and where it can, not the default. */
function valueFor(schema) {
  if (schema.properties) {
    return Object.fromEntries(Object.entries(schema.properties).map(([key, each]) => [key, valueFor(each)]));
  }
  if (schema.items) return [valueFor(schema.items)];
  if (schema.enum) return schema.enum.findLast((choice) => choice !== schema.default);
  if (schema.type === "boolean") return !schema.default;
  return (
    schema.const ??
    (schema.type === "string" ? "some-name" : Math.min(schema.maximum, (schema.default ?? schema.minimum) + 1))
  );
}

test("a settings file with every key", async () => {
  const settings = valueFor(readJson("docs/settings.schema.json"));
  const install = newInstall({ cli, stateFiles: { "llm-stream-guard.json": JSON.stringify(settings) } });
  expect((await install.status()).settings.problems).toEqual([]);
  save("settings", settings);
});

test("conversations with cut replies", async () => {
  const { guardFetch } = await import(path.join(folder, "dist/index.js"));
  const scripts = [
    [[{ text: LOOP }]],
    [
      [{ thinking: "First." }, { text: LOOP }],
      [{ thinking: "Second." }, { text: ANSWER }],
    ],
    [[{ thinking: LOOP }], [{ text: ANSWER }]],
    [[{ tool: "write", args: { content: LOOP } }], [{ text: ANSWER }]],
  ];
  const conversations = [];
  for (const dialect of Object.keys(WIRES)) {
    for (const attempts of scripts) {
      const provider = await providerOf(...attempts);
      const fetch = guardFetch(globalThis.fetch, { keep: (channel) => `/logs/cut-${channel}.txt` });
      const stored = JSON.stringify(NEXT_REQUEST[dialect](await CLIENTS[dialect](provider.url, fetch), "Thanks."));
      const echo = guardFetch(async (_, { body }) => new Response(body));
      const sent = await (await echo(provider.url + WIRES[dialect].address, { method: "POST", body: stored })).text();
      conversations.push({ dialect, stored, sent });
    }
  }
  save("replies", conversations);
});

const MISSING = exec("cat a.conf", "cat: a.conf: No such file or directory", 1);
const QUERY = "SELECT name, city, street, floor FROM shops JOIN towns ON shops.town = towns.id WHERE open = 1";

/** The nth step of each kind of run that the stuck layer words differently. */
const STUCK_RUNS = {
  "the same call": () => MISSING,
  "a cycle of calls": (n) => [edit("a.ts", "let", "const"), edit("a.ts", "const", "let")][n % 2],
  "nearly the same call": (n) => exec(`sqlite3 shop.db "${QUERY} LIMIT ${n + 1}"`, "Error: no such table: shops", 1),
};

/** Takes a run's steps until the guard ends it. Returns those steps and the ending. */
async function runUntilEnded(gateway, stepAt) {
  const steps = [];
  while (steps.length < 100) {
    steps.push([stepAt(steps.length)]);
    const body = JSON.stringify(FORMS.ollama.build(steps));
    const { response, sent } = await sendThrough(gateway, "ollama", body);
    const texts = response.match(/.+/g).map((line) => JSON.parse(line).message.content);
    if (sent === undefined) return { steps, ending: texts.join("") };
  }
  throw new Error("The run was never ended.");
}

test("conversations that go on after a stuck run was ended", async () => {
  const install = watchedInstall({ isGuarded: false, cli, watchdog: { mode: "off" } });
  await install.guard(["deploy"]);
  const gateway = await install.start();
  const conversations = [];
  for (const [run, stepAt] of Object.entries(STUCK_RUNS)) {
    const { steps, ending } = await runUntilEnded(gateway, stepAt);
    for (const [dialect, form] of Object.entries(FORMS)) {
      const stored = JSON.stringify(form.build([...steps, ending, [stepAt(0)]]));
      conversations.push({ run, dialect, stored, sent: (await sendThrough(gateway, dialect, stored)).sent });
    }
  }
  save("stuck", conversations);
});

/** How OpenClaw 2026.9.6 tells which agent's run the present code belongs to. */
const AS_MAIN_AGENT = `void (globalThis[Symbol.for("openclaw.agentEvents.executionContext")] = {
  getStore: () => ({ routingByRun: new Map([["run", { routing: { agentId: "main", sessionKey: "agent:main:main" } }]]) }),
})`;

/** Has the deployed plugin serve its metrics once, which stores their totals. */
const scrapeMetrics = (gateway, plugin) =>
  gateway.run(`new Promise((resolve) => require(${JSON.stringify(plugin)}).default.register({
    registerHttpRoute: ({ handler }) => handler({ method: "GET" }, { writeHead: () => ({ end: resolve }) }),
  }))`);

test("an install with its plugin, its skill and every kind of record", async () => {
  const watchdog = { redline: { ...QUICK.redline, memoryPercent: 1 }, crashLoop: { restarts: 1 } };
  const install = watchedInstall({ isGuarded: false, cli, watchdog, settings: { alert: { command: ["true"] } } });
  writeFiles(install.state, { "openclaw.json": CONFIG });
  await install.guard(["deploy", "--plugin", "--skill"]);
  const ask = async (gateway, ...attempts) =>
    post(gateway, await providerOf(...attempts), WIRES["openai-completions"].request("Which port is it?"));

  const observing = await install.start(["gateway"], { LLM_STREAM_GUARD: "observe" });
  await ask(observing, [{ text: LOOP }]);
  observing.child.kill("SIGTERM");
  await observing.ended;
  const killed = await install.start();
  await install.samples(2);
  killed.child.kill("SIGKILL");
  await until(() => install.calls().length > 0);

  const gateway = await install.start();
  await gateway.run(AS_MAIN_AGENT);
  await install.guard(["alert", "test"]);
  await runUntilEnded(gateway, () => MISSING);
  await ask(gateway, [{ text: LOOP }], [{ text: ANSWER }]);
  await ask(gateway, [{ thinking: LOOP }]);
  await gateway.exec(`export LLM_STREAM_GUARD_SPARE=1; ${spin(3)}`);
  await gateway.exec(`(${spin()}) >/dev/null 2>&1 &`);
  await until(() => install.events("runaway").length === 2);
  await gateway.exec(`(${compute(4)}) >/dev/null 2>&1 &`);
  await until(() => install.events("runaway").length === 3);
  await gateway.exec("sleep 120 >/dev/null 2>&1 &");
  await gateway.exec("kill $$");
  const command = `seq 4000; sleep 1; echo error: broken; seq 5000 9000; ${spin()}`;
  await gateway.run(`guard.layers().commands.expect(${JSON.stringify({ command, background: true })})`);
  const results = [{ name: "exec", args: { command }, text: await gateway.exec(command) }];
  const stored = FORMS["openai-completions"].build([results]);
  const provider = await providerOf([{ text: ANSWER }]);
  await post(gateway, provider, stored);
  await post(gateway, provider, FORMS["openai-completions"].build([[{ name: "browser", text: "a\n".repeat(9000) }]]));
  const portable = (text) => text.replaceAll(install.root, ROOT);
  save("results", { stored: portable(JSON.stringify(stored)), sent: portable(provider.requests[0].raw) });
  await until(() => install.incidents().filter((text) => text.includes("## dmesg")).length === 3);
  await scrapeMetrics(gateway, path.join(install.state, "extensions/llm-stream-guard/dist/runtime/plugin.cjs"));

  // All is killed at once, as by a service manager, so that the records of the living stay too.
  const { pid } = await install.watchdog();
  process.kill(pid, "SIGSTOP");
  const failing = await install.start(["status"], { OPENCLAW_ERROR_HANDLER: "/no/such/handler" });
  failing.run("process.exit(1)");
  await until(() => install.events("fault").length > 0);
  const last = await install.start(["status"]);
  last.run('process.execPath = "/usr/bin/true"; process.exit(1)');
  await last.ended;
  for (const each of [gateway.pid, pid]) process.kill(each, "SIGKILL");
  await until(() => !isRunning(pid));

  const isRecorded = ([name, [, text]]) => text !== false && !/node_modules|main\.js|calls$|\.sh$/.test(name);
  const isCopied = (name) => /\.cjs$|cli\.js$|LICENSES|\/bin\/safe_|\/(skills|extensions)\/.*\.md$/.test(name);
  // The host's own logs are no part of the format.
  const textOf = (name) =>
    install.read(path.join(install.root, name)).replace(/(## dmesg\n\n```text\n).*(\n```)/s, "$1$2");
  const files = Object.entries(snapshot(install.root)).filter(isRecorded);
  save("files", Object.fromEntries(files.map(([name]) => [name, isCopied(name) ? "" : portable(textOf(name))])));
  save("report", await reportOf(install));
  save("events", await eventsOf(install));
});

test("the surface", async () => save("surface", await surfaceOf(folder)));
