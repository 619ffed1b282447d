// Fills the ledger from the gateway's own records of the time before the meter first ran. It blocks for as long as
// those take to read, so it runs in a process of its own.
import path from "node:path";
import { textIn } from "../../dialect/messages.ts";
import { type Json, tryParse } from "../../json/json.ts";
import { type CallOrigin, callerOf, originOfSession, withMessage } from "../../openclaw/caller.ts";
import { cronRunsIn, type Transcripts, transcriptsIn } from "../../openclaw/history.ts";
import { readJobs, sessionOfRun } from "../../openclaw/jobs.ts";
import { hasOnlySignIns, isSubscription, modelNameOf, type PriceList } from "../../openclaw/prices.ts";
import { isGatewayMessage, isStoredHeartbeat } from "../../openclaw/turns.ts";
import { type TokenUsage, usageOf } from "../../turn/usage.ts";
import { messageOf } from "../../util/errors.ts";
import { isPriced, spendOf, usdOf } from "./amounts.ts";
import { gatewayCalendar } from "./days.ts";
import { IMPORT_WRITER, WHOLE_ROWS, writeLedger } from "./ledger.ts";
import { createLineages, type TurnSource } from "./lineage.ts";
import { addRow, foldRows, type LedgerRow } from "./rows.ts";
import { HISTORY_DAYS } from "./usual.ts";

const HOUR_MS = 3_600_000;
const NO_ADDRESS = new URL("about:blank");

interface ImportOptions {
  state: string;
  config: Json;
  prices: PriceList;
  /** When the meter first ran. */
  until: number;
}

/** One reply, or one whole run of a job. */
interface PastSpend {
  time: number;
  origin: CallOrigin;
  lineage: TurnSource;
  /** Has the `provider`, the `model` and perhaps the `api`. */
  message: Json;
  usage: TokenUsage;
  busiestHour: number;
}

class Importer {
  readonly days = new Map<string, Map<string, LedgerRow>>();
  readonly since: number;
  private readonly dayOf: (time: number) => string;
  private readonly lineages = createLineages();
  /** A fork, a checkpoint and an archive each hold copies of replies. */
  private readonly counted = new Set<string>();
  /** The sessions that still have their replies, and how many each had in each hour of the clock. */
  private readonly hours = new Map<string, Map<number, number>>();
  /** By model: the rates that the gateway has used, for the runs of a job, which have only tokens. */
  private readonly rates = new Map<string, Json>();

  constructor(private readonly options: ImportOptions) {
    this.since = options.until - HISTORY_DAYS * 24 * HOUR_MS;
    this.dayOf = gatewayCalendar(options.state, options.config);
  }

  async addTranscripts({ agent, entries }: Transcripts): Promise<void> {
    let turn: { sessionId: string; origin: CallOrigin; lineage: TurnSource } | undefined;
    for await (const { sessionId, key, json } of entries()) {
      const entry = tryParse(json);
      const message = entry?.message;
      const prompt = message?.role === "user" ? textIn(message.content) : "";
      if ((prompt && !isGatewayMessage(prompt)) || turn?.sessionId !== sessionId) {
        const named = withMessage(originOfSession(callerOf(agent, key)), prompt);
        const origin = isStoredHeartbeat(prompt) ? { ...named, trigger: "heartbeat" as const } : named;
        turn = { sessionId, origin, lineage: this.lineages.sourceOf({ ...origin, prompt }) };
      }
      const usage = message?.role === "assistant" ? usageOf(message.usage) : undefined;
      const time = Date.parse(entry?.timestamp) || message?.timestamp;
      const id = usage && `${message.timestamp ?? time} ${message.model} ${Object.values(usage)}`;
      if (!usage || !id || this.counted.has(id)) continue;
      this.counted.add(id);
      const hours = this.hours.get(sessionId) ?? new Map<number, number>();
      const busiestHour = (hours.get(Math.floor(time / HOUR_MS)) ?? 0) + 1;
      this.hours.set(sessionId, hours.set(Math.floor(time / HOUR_MS), busiestHour));
      this.add({ ...turn, time, message, usage, busiestHour });
    }
  }

  /** The gateway keeps a job's sessions for a day, and its runs for a week. A run counts as one request. */
  async addCronRuns(): Promise<void> {
    const jobs = readJobs(this.options.state);
    for await (const run of cronRunsIn(this.options.state)) {
      const { jobId: id, usage: tokens, sessionId, sessionKey, runAtMs } = run;
      const usage = usageOf({
        input: tokens?.input_tokens,
        output: tokens?.output_tokens,
        cacheRead: tokens?.cache_read_tokens,
        cacheWrite: tokens?.cache_write_tokens,
      });
      if (!usage || typeof id !== "string" || this.hours.has(sessionId) || this.counted.has(`${id} ${runAtMs}`))
        continue;
      this.counted.add(`${id} ${runAtMs}`);
      const job = jobs?.get(id);
      const agent = callerOf(run.agentId ?? job?.agent, sessionKey).agent ?? "main";
      const caller = callerOf(agent, `agent:${agent}:cron:${id}`);
      const origin: CallOrigin = { caller, trigger: "cron", job: { id, name: job?.name } };
      const lineage = this.lineages.sourceOf({ ...origin, prompt: "" });
      this.add({ time: runAtMs ?? run.ts, origin, lineage, message: run, usage, busiestHour: 0 }, true);
    }
  }

  private add({ time, origin, lineage, message, usage, busiestHour }: PastSpend, isEstimate = false): void {
    const { until, prices, config } = this.options;
    if (!(time >= this.since && time < until)) return;
    const target = { url: NO_ADDRESS, provider: String(message.provider ?? ""), model: String(message.model ?? "") };
    const model = modelNameOf(target);
    const cost = message.usage?.cost;
    for (const [kind, tokens] of Object.entries(usage)) {
      if (tokens > 0 && cost?.[kind] > 0)
        this.rates.set(model, { ...this.rates.get(model), [kind]: (1e6 * cost[kind]) / tokens });
    }
    const price = [prices.priceOf(target), this.rates.get(model)].find(isPriced);
    const usd = cost?.total > 0 ? cost.total : price && usdOf(usage, price);
    const spend = spendOf(usage, usd, isSubscription(message) || hasOnlySignIns(config, target.provider), isEstimate);
    const { caller, trigger } = origin;
    const { source, job, startedBy } = lineage;
    const day = this.dayOf(time);
    const rows = this.days.get(day) ?? new Map<string, LedgerRow>();
    const whose = {
      agent: caller.agent ?? "",
      session: sessionOfRun(caller.session ?? ""),
      trigger,
      source,
      startedBy,
    };
    addRow(rows, { ...whose, model, job, busiestHour, spend, isImported: true });
    this.days.set(day, rows);
  }
}

/** Returns a line for each file that it could not read. A second run counts nothing twice. */
export async function importPastSpend(options: ImportOptions): Promise<string[]> {
  const importer = new Importer(options);
  const problems: string[] = [];
  const note = (what: string) => (error: unknown) => problems.push(`${what}: ${messageOf(error)}`);
  for (const transcripts of transcriptsIn(options.state, importer.since))
    await importer.addTranscripts(transcripts).catch(note(path.relative(options.state, transcripts.file)));
  await importer.addCronRuns().catch(note("the runs of cron jobs"));
  for (const [day, rows] of importer.days)
    await writeLedger(options.state, `${day}.${IMPORT_WRITER}.json`, {
      rows: foldRows(rows.values(), WHOLE_ROWS),
      merged: [],
    });
  return problems;
}
