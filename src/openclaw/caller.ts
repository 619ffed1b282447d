// Whose a request or a command is. What is not certain is left out.
import type { Json } from "../json/json.ts";
import { jobIdOfSession, jobInPrompt, webhookOfSession } from "./jobs.ts";

export interface Caller {
  /** The agent's id, in lower case. */
  agent?: string;
  /** The session's key, such as `agent:main:telegram:direct:7`. */
  session?: string;
}

/** What started a turn. `agent` is a message from another session. */
export type Trigger = "person" | "heartbeat" | "cron" | "subagent" | "agent";

export interface CallOrigin {
  caller: Caller;
  trigger: Trigger;
  /** Names the gateway's run, which lasts through compaction and a fallback to another model. From 2026.9. */
  runKey?: string;
  /** For `cron`: the job. A webhook runs as a job that is not stored. */
  job?: { id: string; name?: string };
  /** For `subagent`: the key of the session that started it. */
  parent?: string;
  /** For `agent`: who wrote. Unless it `isExchange`, it reports on work that this session began, as a subagent does. */
  sender?: { session: string; isExchange: boolean };
}

/** Current releases keep the runs that led to the present code in an AsyncLocalStorage. */
const RUN_CONTEXT = Symbol.for("openclaw.agentEvents.executionContext");
/** Earlier ones only list the sessions that have a run going. */
const ACTIVE_RUNS = Symbol.for("openclaw.embeddedRunState");
/** The gateway's line about itself in the system prompt. */
const RUNTIME_LINE = /Runtime: (?:name=[^|]{0,200}\| )?agent=([\w-]{1,64}) \|(?: session=([^\s|"\\]{1,200}) \|)?/g;

/** The gateway's own rule. It also makes an id safe in a folder's name. */
const AGENT_ID = /^\w[\w-]{0,63}$/;
const MAX_SESSION_CHARS = 300;

/** Takes what a release has, in any shape. A session's key names its agent. */
export function callerOf(agentId: unknown, sessionKey: unknown): Caller {
  const session = typeof sessionKey === "string" && sessionKey ? sessionKey.slice(0, MAX_SESSION_CHARS) : undefined;
  const agent = agentId ?? /^agent:([^:]+):/.exec(session ?? "")?.[1];
  return { agent: typeof agent === "string" && AGENT_ID.test(agent) ? agent.toLowerCase() : undefined, session };
}

/** What is true whichever of them it is. */
export function commonTo(callers: Caller[]): Caller {
  const agreed = (key: keyof Caller): string | undefined =>
    callers.every((caller) => caller[key] === callers[0]?.[key]) ? callers[0]?.[key] : undefined;
  return { agent: agreed("agent"), session: agreed("session") };
}

/** A run inherits those of its parent, and of whichever run let it out of a queue, so there may be several. */
function routingsInContext(gateway: Json): Json[] {
  const runs: Iterable<Json> = gateway[RUN_CONTEXT]?.getStore?.()?.routingByRun?.values?.() ?? [];
  return Array.from(runs, (run) => run?.routing);
}

const activeSessions = (gateway: Json): Caller[] =>
  Array.from<string, Caller>(gateway[ACTIVE_RUNS]?.sessionIdsByKey?.keys?.() ?? [], (key) => callerOf(undefined, key));

/**
 * The caller of the code that is running now. `gateway` is its global object, and `request` the text of a request to a
 * model, if that is what it is making. A line that a conversation merely quotes disagrees with the real one.
 */
export function findCaller(gateway: Json, request = ""): Caller {
  const runs = routingsInContext(gateway).map((routing) => callerOf(routing?.agentId, routing?.sessionKey));
  const named = commonTo(Array.from(request.matchAll(RUNTIME_LINE), ([, agent, key]) => callerOf(agent, key)));
  if (!named.agent) return commonTo(runs);
  const own = (runs.length > 0 ? runs : activeSessions(gateway)).filter(({ agent }) => agent === named.agent);
  if (runs.length > 0 && own.length === 0) return {};
  const session = own.some((run) => run.session === named.session) ? named.session : undefined;
  return { agent: named.agent, session: session ?? commonTo(own).session };
}

/** A run's own record follows those that it has inherited (`withAgentRunLifecycleGeneration` in 2026.9.6). */
const ownRun = (gateway: Json, { session }: Caller): [id: string, record: Json] | undefined =>
  Array.from<[string, Json]>(gateway[RUN_CONTEXT]?.getStore?.()?.routingByRun?.entries?.() ?? []).findLast(
    ([, record]) => session && record?.routing?.sessionKey === session,
  );

/** A line of a subagent's system prompt, from 2026.3.28 to 2026.9.6. */
const REQUESTER_LINE = /- Requester session: ([^\s"\\]{1,300})\./;

const isSubagentSession = (session: string | undefined): boolean => /^agent:[^:]+:subagent:/.test(session ?? "");

/** What a session's key says of all its turns. */
export function originOfSession(caller: Caller): CallOrigin {
  const id = jobIdOfSession(caller.session);
  if (id !== undefined) return { caller, trigger: "cron", job: { id } };
  if (webhookOfSession(caller.session) !== undefined) return { caller, trigger: "cron" };
  return { caller, trigger: isSubagentSession(caller.session) ? "subagent" : "person" };
}

/** The caller, and what started its run. Before 2026.9, a heartbeat can't be told from a person's turn. */
export function findOrigin(gateway: Json, request = "", caller = findCaller(gateway, request)): CallOrigin {
  const origin = originOfSession(caller);
  if (origin.trigger === "subagent") origin.parent = REQUESTER_LINE.exec(request)?.[1];
  const [runId, record] = ownRun(gateway, origin.caller) ?? [];
  if (!record) return origin;
  // A job in a session of its own choice uses one id for all its runs.
  origin.runKey = `${runId} ${record.routing.registeredAt}`;
  if (record.routing.isHeartbeat) return { ...origin, trigger: "heartbeat" };
  // `claimAgentRunContext` in 2026.9.6 names the job also where it runs in a person's session.
  const id = record.owner?.deref?.()?.cronRunsByJobId?.keys?.().next().value;
  return origin.trigger === "person" && typeof id === "string" ? { ...origin, trigger: "cron", job: { id } } : origin;
}

/** For code that is sure to be part of a run, and so of the newest one. Codex's turns don't name their session. */
export function findOriginOfRun(gateway: Json, request?: string): CallOrigin {
  const newest = routingsInContext(gateway).at(-1);
  return findOrigin(gateway, request, newest && callerOf(newest.agentId, newest.sessionKey));
}

/**
 * The gateway puts this before a message from another session or, in quotes, into its context for that message
 * (`buildInterSessionPromptContext` in 2026.9.6).
 */
const INTER_SESSION_LINE = /^(?:"|\[[^\]\n]{1,80}\] )?\[Inter-session message\](.{0,600})/m;

/** Adds what only the turn's message shows: a job's name, and that another session has written. */
export function withMessage<T extends CallOrigin>(origin: T, message: string): T {
  const job = jobInPrompt(message);
  // Where the gateway has a record of the run, that alone says whether it is a job's.
  const isJob = origin.trigger === "cron" || (origin.trigger === "person" && !origin.runKey);
  if (job && isJob) return { ...origin, trigger: "cron", job };
  const details = origin.trigger === "person" ? INTER_SESSION_LINE.exec(message)?.[1] : undefined;
  if (details === undefined) return origin;
  const session = /sourceSession=(\S+)/.exec(details)?.[1] ?? "";
  const isExchange = /sourceTool=sessions_send\b/.test(details) && !isSubagentSession(session);
  return { ...origin, trigger: "agent", sender: { session, isExchange } };
}
