// Decides which unattended source, if any, a turn counts towards. What can't be traced to one is a person's work.
import { LRUCache } from "lru-cache";
import type { CallOrigin } from "../../openclaw/caller.ts";
import { jobIdOfSession, sessionOfRun, webhookOfSession } from "../../openclaw/jobs.ts";
import { isCommandFollowUp } from "../../openclaw/turns.ts";
import { noSpend, type Spend } from "./amounts.ts";

/** Far more sessions than are at work together. */
const MAX_SESSIONS = 2000;

export interface TurnSource {
  /** See sources.ts. It is empty for a person's work. */
  source: string;
  /** The name of the source's job, and the agent whose settings bound the source. */
  job: string;
  agent: string | undefined;
  /** For a subagent: the session at the top of its tree. */
  startedBy: string;
  /** What the turn has used. Subagents share this object with the turn that started them. */
  turnSpend: Spend;
}

type TracedTurn = CallOrigin & { prompt: string };

/** The source that a session's key, or the gateway's record of the run, names. */
function namedSource(session: string | undefined, agent = "main", jobId?: string): string {
  const webhook = webhookOfSession(session);
  if (webhook !== undefined) return `webhook:${agent}${webhook && `/${webhook}`}`;
  const id = jobId ?? jobIdOfSession(session);
  return id ? `cron:${id}` : "";
}

/** V8 keeps a whole request alive for as long as a piece that was cut from it, so what is kept is copied. */
export const detached = (text: string): string => Buffer.from(text).toString();

interface SessionPast {
  latest: TurnSource;
  /** Its latest turn that started a subagent, which may wait in a queue while the session goes on to other work. */
  spawner?: TurnSource;
  hasHadPerson: boolean;
}

export interface Lineages {
  /** To be called once, as a turn begins. */
  sourceOf(turn: TracedTurn): TurnSource;
  onSpawn(session: string | undefined, turn: TurnSource): void;
}

export function createLineages(): Lineages {
  const sessions = new LRUCache<string, SessionPast>({ max: MAX_SESSIONS });
  /** A heartbeat with `isolatedSession` runs beside its session, under a longer key. */
  const keyOf = (session: string): string => sessionOfRun(session).replace(/:heartbeat$/, "");
  const knownOf = (session: string | undefined) => (session ? sessions.get(keyOf(session)) : undefined);

  function trace({ caller, trigger, parent, sender, job, prompt }: TracedTurn): TurnSource {
    const { session, agent } = caller;
    const own = { source: "", job: "", agent, startedBy: "", turnSpend: noSpend() };
    const known = knownOf(session);
    const like = (other: TurnSource): TurnSource => ({
      ...own,
      source: other.source,
      job: other.job,
      agent: other.agent,
    });
    switch (trigger) {
      case "cron":
        return { ...own, source: namedSource(session, agent, job?.id), job: job?.name ?? known?.latest.job ?? "" };
      case "heartbeat":
        return isCommandFollowUp(prompt) && (known?.hasHadPerson ?? true)
          ? own
          : { ...own, source: `heartbeat:${agent ?? "main"}` };
      case "subagent": {
        const above = knownOf(parent)?.spawner ??
          knownOf(parent)?.latest ?? { ...own, source: namedSource(parent, agent) };
        const startedBy = above.startedBy || sessionOfRun(parent ?? "");
        // Its parent may have moved on to other work since it started this subagent.
        return known ? { ...known.latest, turnSpend: above.turnSpend } : { ...above, startedBy };
      }
      case "agent": {
        const from = knownOf(sender?.session)?.latest;
        if (from?.source) return like(from);
        return sender?.isExchange ? { ...own, source: `sessions:${sessionOfRun(sender.session)}` } : own;
      }
      default:
        return own;
    }
  }

  return {
    sourceOf(turn) {
      const traced = trace(turn);
      const latest = {
        ...traced,
        source: detached(traced.source),
        job: detached(traced.job),
        startedBy: detached(traced.startedBy),
      };
      const { session } = turn.caller;
      const { spawner, hasHadPerson = false } = knownOf(session) ?? {};
      if (session)
        sessions.set(detached(keyOf(session)), { latest, spawner, hasHadPerson: hasHadPerson || !latest.source });
      return latest;
    },
    onSpawn(session, turn) {
      const known = knownOf(session);
      if (known) known.spawner = turn;
    },
  };
}
