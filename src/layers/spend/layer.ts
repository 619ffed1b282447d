// The layer that counts what each request costs, and refuses the next one under a pause or a limit.
import { LRUCache } from "lru-cache";
import type { SpendEvent } from "../../events/kinds/spend.ts";
import type { Caller } from "../../openclaw/caller.ts";
import { sessionOfRun } from "../../openclaw/jobs.ts";
import { modelNameOf, PriceList } from "../../openclaw/prices.ts";
import { isSilentHeartbeatCall, startsSubagent } from "../../openclaw/turns.ts";
import type { AttemptReport, Layer, RequestDecision } from "../../turn/layer.ts";
import { isUnattended, type Turn } from "../../turn/turn.ts";
import type { TokenUsage } from "../../turn/usage.ts";
import { catching, messageOf } from "../../util/errors.ts";
import type { LayerHost } from "../host.ts";
import { addSpend, costOfAttempt, promptTokensOf } from "./amounts.ts";
import { calendarIn, configuredZone } from "./days.ts";
import { HourCount } from "./hour.ts";
import { compactLedger } from "./ledger.ts";
import { type Books, checkPauses, type SpendCase, turnBound } from "./limits.ts";
import { createLineages, detached, type TurnSource } from "./lineage.ts";
import { Meter } from "./meter.ts";
import { adviceNotice, costlyDayNotice, LARGE_CONTEXT_TOKENS, missedCacheUsd } from "./notices.ts";
import { reasonOf } from "./pauses.ts";
import { SpendRecords } from "./records.ts";
import { startUpkeep, type Upkeep } from "./upkeep.ts";

const NAME = "the spend meter";
/** Far more turns and sessions than are at work together. */
const MAX_REMEMBERED = 2000;

interface TurnState {
  id: string;
  lineage: TurnSource;
  hasReachedLimit?: boolean;
  /** Of a heartbeat: whether it has said that it has nothing to say, and the dollars not yet counted as silent. */
  isSilent?: boolean;
  undecidedUsd: number;
}

interface SessionState {
  hour: HourCount;
  /** Its last request whose usage the provider reported. */
  last?: { model: string; usage: TokenUsage; at: number };
}

export interface SpendLayer extends Layer {
  /** Reads the store, and keeps it from then on. A gateway calls this as it starts. Elsewhere the first request does. */
  start(): Upkeep;
}

export interface SpendOptions {
  /** The OpenClaw install, for its catalog of prices. */
  app?: string;
  /** Only a gateway merges the ledger's files. */
  isGateway?: boolean;
}

export function createSpendLayer(
  host: Pick<LayerHost, "contextFor" | "fault">,
  options: SpendOptions = {},
): SpendLayer {
  const shared = host.contextFor({});
  const lineages = createLineages();
  const turns = new LRUCache<string, TurnState>({ max: MAX_REMEMBERED });
  const sessions = new LRUCache<string, SessionState>({
    max: MAX_REMEMBERED,
    memoMethod: () => ({ hour: new HourCount() }),
  });
  /** By source: the owner's pause under which a refusal was last recorded. */
  const refusals = new LRUCache<string, number>({ max: MAX_REMEMBERED });
  const prices = new PriceList(shared.config);
  let calendar = { zone: undefined as string | undefined, dayOf: calendarIn(undefined) };
  const books: Books = { meter: new Meter(shared.state, dayOf), records: new SpendRecords(shared.state) };
  let upkeep: Upkeep | undefined;
  let failedOn = "";
  /** Whether any waste has been counted since the last look for advice. */
  let hasWasted = false;

  function dayOf(time: number): string {
    const zone = configuredZone(shared.config());
    if (zone !== calendar.zone) calendar = { zone, dayOf: calendarIn(zone) };
    return calendar.dayOf(time);
  }

  const onFault = (error: unknown): void => host.fault(NAME, error);

  const record = catching(onFault, (caller: Caller, event: SpendEvent) => {
    // The pause is stored first, so that `resume` finds what the owner has been told of.
    orFailure(() => books.records.save());
    host.contextFor(caller).audit(event);
  });

  /** An event is written to the disk, so it waits until the request has gone its way. */
  function tell(caller: Caller, event: SpendEvent | undefined): void {
    if (event) setImmediate(record, caller, event);
  }

  const onFailure = catching(onFault, (error: unknown) => {
    const day = new Date().toDateString();
    if (failedOn === day || shared.mode(shared.settings().spend.mode) === "off") return;
    failedOn = day;
    tell({}, { event: "spend", outcome: "failed", cause: messageOf(error).split("\n")[0] ?? "" });
  });

  function orFailure<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      return void onFailure(error);
    }
  }

  async function afterRefresh(): Promise<void> {
    if (hasWasted && shared.settings().spend.advice) tell({}, adviceNotice(books));
    hasWasted = false;
    if (options.isGateway && shared.mode("on") !== "off") await compactLedger(shared.state, Date.now());
  }

  function start(): Upkeep {
    if (upkeep) return upkeep;
    upkeep = startUpkeep(books, { afterRefresh, onFailure });
    orFailure(() => books.records.load());
    orFailure(() => books.meter.load());
    if (options.app) prices.readCatalog(options.app);
    return upkeep;
  }

  function modeOf({ caller }: Turn) {
    const context = host.contextFor(caller);
    return context.mode(context.settings().spend.mode);
  }

  /** Fetch gives a turn a new id after its first step, and the Agent does when it goes on after an error. */
  function turnStateOf(turn: Turn, hasSteps: boolean): TurnState {
    const id = turn.runKey ?? turn.id;
    const known = turns.get(id);
    if (known) return known;
    const message = `${turn.caller.session} ${turn.prompt.slice(0, 200)}`;
    const own = (hasSteps && !turn.runKey && turns.get(message)) || {
      id,
      lineage: lineages.sourceOf(turn),
      undecidedUsd: 0,
    };
    if (id) turns.set(id, own).set(message, own);
    return own;
  }

  /** Also gives the turn its price, where its transport knows none. */
  function stateOf(
    turn: Turn,
    mayStop: boolean,
    hasSteps = false,
  ): { own: TurnState; session: SessionState; request: SpendCase } {
    start().touch();
    const { caller, target } = turn;
    target.price = prices.priceOf(target);
    const own = turnStateOf(turn, hasSteps);
    const { lineage } = own;
    // A person's requests must not count against the heartbeat that shares their session.
    const session = sessions.memo(`${lineage.source} ${caller.session ?? own.id}`);
    const request: SpendCase = {
      settings: shared.settings(),
      agent: caller.agent,
      mayStop,
      lineage,
      hour: session.hour,
      tell: (event) => tell(caller, event),
    };
    return { own, session, request };
  }

  function decide(turn: Turn, hasSteps: boolean): RequestDecision | undefined {
    const mode = modeOf(turn);
    if (mode === "off") return undefined;
    const { own, request } = stateOf(turn, mode === "on", hasSteps);
    // The gateway would store a refusal as the summary of the conversation, and drop what it was to summarize.
    if (turn.isCompaction) return undefined;
    const pause = checkPauses(books, request);
    const bound = pause
      ? undefined
      : turnBound(host.contextFor(turn.caller).settings().spend.turn, own.lineage.turnSpend);
    if (bound && !own.hasReachedLimit) {
      own.hasReachedLimit = true;
      request.tell({ event: "spend", outcome: request.mayStop ? "reached" : "observed", ...bound });
    }
    if (!request.mayStop || !(pause || bound)) return undefined;
    const { source, job, agent } = own.lineage;
    if (source.startsWith(`${turn.trigger}:`))
      books.records.setFailedJob({ source, name: job, agent, at: Date.now(), needsResume: !pause });
    // The gateway records only that the guard ended such a run, and points to the events.
    if (pause && !pause.bound && isUnattended(turn) && refusals.get(source) !== pause.at) {
      refusals.set(source, pause.at);
      request.tell({ event: "spend", outcome: "refused" });
    }
    return { ending: `LLM Stream Guard stopped here: ${reasonOf(pause ?? { bound })}` };
  }

  function count(turn: Turn, attempt: AttemptReport): void {
    const mode = modeOf(turn);
    // A stream from an address that names no model is some other service's.
    if (mode === "off" || turn.target.model === undefined) return;
    const { own, session, request } = stateOf(turn, mode === "on");
    const { source, job, startedBy, turnSpend } = own.lineage;
    const model = modelNameOf(turn.target);
    const last = session.last?.model === model && !turn.isCompaction ? session.last : undefined;
    const spend = costOfAttempt(turn, attempt, last?.usage);
    const { usage } = attempt;
    if (usage && !turn.isCompaction) {
      const at = performance.now();
      if (last && spend.usd > 0)
        spend.missedCacheUsd = missedCacheUsd(usage, last.usage, at - last.at, turn.target.price);
      session.last = { model, usage, at };
    }
    if (source && turn.trigger === "heartbeat" && promptTokensOf(spend) >= LARGE_CONTEXT_TOKENS) {
      own.undecidedUsd += spend.usd;
      if (own.isSilent ?? attempt.isSilent) [spend.silentHeartbeatUsd, own.undecidedUsd] = [own.undecidedUsd, 0];
    }
    hasWasted ||= spend.missedCacheUsd + spend.silentHeartbeatUsd > 0;
    books.meter.add({
      agent: turn.caller.agent ?? "",
      session: detached(sessionOfRun(turn.caller.session ?? "")),
      model,
      trigger: turn.trigger,
      source,
      startedBy,
      job,
      busiestHour: session.hour.add(),
      spend,
    });
    addSpend(turnSpend, spend);
    // The owner hears of a limit as it is reached, and not only when it first refuses a request.
    checkPauses(books, request);
    tell({}, costlyDayNotice(books, request.settings.spend));
  }

  return {
    name: NAME,
    start,
    beforeRequest: (turn, steps) => orFailure(() => decide(turn, steps.length > 0)),
    wantsReply: (turn) => modeOf(turn) !== "off",
    onCall(turn, call) {
      const own = turns.get(turn.runKey ?? turn.id);
      if (own && startsSubagent(call)) lineages.onSpawn(turn.caller.session, own.lineage);
      if (own) own.isSilent ??= isSilentHeartbeatCall(call);
    },
    afterReply: (turn, attempt) => orFailure(() => count(turn, attempt)),
  };
}
