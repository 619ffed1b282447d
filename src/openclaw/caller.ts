// Whose a request or a command is. What is not certain is left out.
import type { Json } from "../json/json.ts";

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
function triggerOf(gateway: Json, { session }: Caller): Trigger {
  const run = routingsInContext(gateway).findLast((routing) => session && routing?.sessionKey === session);
  if (run?.isHeartbeat) return "heartbeat";
  const kind = /^agent:[^:]+:(cron|subagent):/.exec(run?.sessionKey ?? "")?.[1];
  return kind === "cron" || kind === "subagent" ? kind : "person";
}

/** The gateway's record of the session's present run. It stays the same object while the run tries its fallback models. */
export function findRun(gateway: Json, { session }: Caller): object | undefined {
  const runs: Json[] = [...(gateway[RUN_CONTEXT]?.getStore?.()?.routingByRun?.values?.() ?? [])];
  return runs.findLast((run) => session && run?.routing?.sessionKey === session);
}

/** The caller, and what started its run. A release that doesn't tell has only people's. */
export function findOrigin(gateway: Json, request?: string): CallOrigin {
  const caller = findCaller(gateway, request);
  return { caller, trigger: triggerOf(gateway, caller) };
}

/** The gateway puts this before a message from another session (`INTER_SESSION_PROMPT_PREFIX_BASE` in 2026.9.6). */
const INTER_SESSION_PROMPT = /^(?:\[[^\]\n]{1,80}\] )?\[Inter-session message\]/m;

/** Only its prompt shows that another session has started a turn. */
export const triggerWith = (trigger: Trigger, prompt: string): Trigger =>
  trigger === "person" && INTER_SESSION_PROMPT.test(prompt) ? "agent" : trigger;
