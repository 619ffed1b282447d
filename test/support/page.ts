// A state folder for the page to show: the morning after a job ran away.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { auditFile } from "../../src/events/audit.ts";
import { spendOf } from "../../src/layers/spend/amounts.ts";
import { calendarIn } from "../../src/layers/spend/days.ts";
import { writeLedger } from "../../src/layers/spend/ledger.ts";
import { sourcePauseId } from "../../src/layers/spend/pauses.ts";
import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { sendPage } from "../../src/page/response.ts";
import { runLists, spendPauses } from "../../src/store/kinds.ts";
import { loadSettings } from "../../src/store/settings.ts";
import { claimWatch } from "../../src/store/watchdog-record.ts";
import { ownIdentity } from "../../src/system/identity.ts";

export const DAY_MS = 86_400_000;
export const dayOf = (daysAgo) => calendarIn(undefined)(Date.now() - daysAgo * DAY_MS);

/** A gateway in which every patch holds, and whose watchdog is this process. */
export function subjectAt(state, more = {}) {
  claimWatch(state, ownIdentity());
  const held = { state: "held", seen: 1 };
  return {
    state,
    config: () => readGatewayConfig(state, {}),
    settings: () => loadSettings(state).settings,
    variables: () => process.env,
    gateways: [{ mode: "on", patches: { fetch: held, agent: held, harness: held } }],
    commandFor: (words) => `/guard ${words}`,
    ...more,
  };
}

export const auditLine = (event, msAgo = 0) =>
  `${JSON.stringify({ version: 1, time: new Date(Date.now() - msAgo), pid: 1, ...event })}\n`;

export function writeAudit(state, lines) {
  fs.mkdirSync(path.dirname(auditFile(state)), { recursive: true });
  fs.appendFileSync(auditFile(state), lines.join(""));
}

/** A row of the ledger, of one request for every 25 cents. */
export function spent(usd, key = {}) {
  const usage = { input: usd * 90_000, output: usd * 8000, cacheRead: usd * 400_000, cacheWrite: 0 };
  const whose = { agent: "main", session: "agent:main:main", model: "anthropic/claude-opus-5", trigger: "person" };
  const spend = { ...spendOf(usage, usd), requests: Math.ceil(usd * 4) };
  return { ...whose, source: "", startedBy: "", job: "", busiestHour: 1, spend, ...key };
}

export const writeDay = (state, daysAgo, rows) => writeLedger(state, `${dayOf(daysAgo)}.json`, { rows, merged: [] });

export const job = (id, name) => ({
  session: `agent:main:cron:${id}`,
  trigger: "cron",
  source: `cron:${id}`,
  job: name,
});

export async function writeMorningAfter(state, jobName = "inbox triage") {
  const models = { primary: "anthropic/claude-opus-5", fallbacks: ["ollama/qwen3-32b", "codex/gpt-5.5"] };
  fs.writeFileSync(path.join(state, "openclaw.json"), JSON.stringify({ agents: { defaults: { model: models } } }));
  const coder = { agent: "coder", session: "agent:coder:telegram:direct:7", model: "openai/gpt-5.5" };
  for (let daysAgo = 0; daysAgo < 20; daysAgo++)
    await writeDay(state, daysAgo, [
      spent(2 + (daysAgo % 3) * 2),
      spent(3, coder),
      spent(1, { trigger: "heartbeat", source: "heartbeat:main" }),
      spent(daysAgo === 0 ? 50.25 : 1.5, job("j1", jobName)),
    ]);

  const source = `the job "${jobName}"`;
  const bound = { period: "day", unit: "usd", limit: 50, amount: 50.25, source };
  const id = sourcePauseId("cron:j1", dayOf(0));
  spendPauses.write(state, id, { id, agent: "main", source: "cron:j1", bound, setting: 50, at: Date.now() });

  const file = path.join(state, "loop.txt");
  fs.writeFileSync(file, `${jobName}\n${"Wait, let me read the crontab once more.\n".repeat(4)}`);
  const { agent, session } = coder;
  const loop = { event: "loop", outcome: "retried", channel: "text", model: "qwen3-32b", chars: 2412, attempt: 1 };
  const cap = { event: "cap", outcome: "cut", tier: "process", tool: "exec", bytes: 90_000, keptOutBytes: 82_000 };
  const kill = { event: "runaway", outcome: "killed", rule: "poison-pill", seconds: 16, cpuPercent: 100 };
  writeAudit(state, [
    auditLine({ event: "redline", resource: "disk", percent: 96 }, 12 * DAY_MS),
    auditLine({ ...loop, agent, session, file }, 2 * DAY_MS),
    ...[3, 2, 1].map((i) => auditLine({ ...cap, agent: "main", ...job("j1", jobName) }, i * 1000)),
    auditLine({ ...kill, agent, session, program: "bash", processId: 4242, command: "while :; do :; done" }),
    auditLine({ event: "spend", outcome: "paused", agent: "main", ...bound }),
  ]);
}

/** Serves the tab at /page. At / it is in a frame, sandboxed as in the Control UI. */
export async function serveTab(subject) {
  const frame =
    '<body style="margin:0"><iframe src="/page" sandbox="allow-scripts" style="width:100%;height:99vh;border:0"></iframe>';
  const server = http.createServer((request, response) =>
    request.url.startsWith("/page")
      ? sendPage(subject, request, response)
      : response.writeHead(200, { "content-type": "text/html" }).end(frame),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

export function writeRuns(state, runs) {
  const run = { agent: "main", session: "agent:main:main", startedAt: Date.now() - 720_000, steps: 41, usd: 3.2 };
  runLists.write(state, "test", { ...ownIdentity(), runs: runs.map((each) => ({ ...run, ...each })) });
}
