// The Codex app server's JSON-RPC. One process serves many threads, each with one turn at a time.
import { LRUCache } from "lru-cache";
import { type Json, listOf } from "../../json/json.ts";
import { type Link, OWN_ID_PREFIX, type Protocol } from "../harness/protocol.ts";
import type { HarnessTurn } from "../harness/turn.ts";
import { TOKEN_USAGE, usageIn } from "./messages.ts";
import { CodexTurn, type Rpc } from "./turn.ts";

/** How many threads, and how many requests, are followed at once. Past it, the oldest goes on unguarded. */
const MAX_OPEN = 1000;

interface CodexThread {
  turn?: CodexTurn;
  model?: string;
  /** All its tokens so far. A report with the same total is a repeat. */
  totalTokens?: number;
  /** For one of Codex's own subagents, the turn that it works for. */
  parent?: HarnessTurn;
}

export function openCodex(link: Link): Protocol {
  const threads = new LRUCache<string, CodexThread>({
    max: MAX_OPEN,
    memoMethod: () => ({}),
    dispose: ({ turn }) => turn?.turn.endRun(),
  });
  /** By a request's id: takes its response, and returns true to keep that from the other side. */
  const awaited = new LRUCache<string | number, (response: Json) => boolean>({ max: MAX_OPEN });
  let requests = 0;
  let hasSeenDeltas = false;
  let isSubscription: boolean | undefined;

  const requestOver = (side: "toHarness" | "toGateway"): Rpc["askCodex"] => {
    return (method, params, onResponse) => {
      const id = OWN_ID_PREFIX + ++requests;
      awaited.set(id, (response) => {
        onResponse?.(response);
        return true;
      });
      link[side]({ id, method, params });
    };
  };
  const rpc = { askCodex: requestOver("toHarness"), askGateway: requestOver("toGateway") };

  function onResponse(response: Json): boolean {
    const handle = awaited.get(response.id);
    awaited.delete(response.id);
    return handle?.(response) ?? false;
  }

  function activeTurn(thread: CodexThread): CodexTurn | undefined {
    if (thread.turn?.turn.state !== "over") return thread.turn;
    thread.turn.sendDeferred();
    thread.turn = undefined;
    return undefined;
  }

  /** Returns whether the turn is refused. */
  function begin(thread: CodexThread, { id, params }: Json): boolean {
    thread.turn?.turn.endRun();
    const turn = new CodexTurn(link, rpc, params, { model: thread.model, isSubscription });
    thread.turn = turn;
    if (turn.isRefused(id)) return true;
    awaited.set(id, ({ result }) => {
      if (typeof result?.turn?.id === "string") turn.onStarted(result.turn.id);
      else turn.turn.onTurnEnd("interrupted");
      return false;
    });
    return false;
  }

  function onNotification(thread: CodexThread, message: Json): boolean {
    const { method, params } = message;
    const active = activeTurn(thread);
    const total = params.tokenUsage?.total?.totalTokens;
    const endsStep = method === TOKEN_USAGE && (total === undefined || total !== thread.totalTokens);
    thread.totalTokens = total ?? thread.totalTokens;
    if (endsStep && !active) thread.parent?.onOtherRequest("finished", usageIn(params.tokenUsage?.last), thread.model);
    for (const child of params.item ? [...listOf(params.item.receiverThreadIds), params.item.agentThreadId] : []) {
      if (typeof child !== "string") continue;
      const known = threads.memo(child);
      known.parent = active?.turn ?? thread.parent;
      known.model ??= params.item.model || undefined;
    }
    if (!active) return false;
    const isKept = active.fromCodex(message, endsStep);
    if (method !== "turn/completed") return isKept;
    hasSeenDeltas ||= active.hasDeltas;
    if (!hasSeenDeltas && listOf(params.turn?.items).some((item) => item?.type === "agentMessage" && item.text))
      link.warn(new Error("its reply came in no form that the guard knows"));
    activeTurn(thread);
    return isKept;
  }

  return {
    fromGateway(message) {
      const { id, method, params } = message;
      // Each side numbers its own requests, so only the guard's ids mean the same in both directions.
      if (method === undefined) return String(id).startsWith(OWN_ID_PREFIX) && onResponse(message);
      if (id === undefined || typeof params?.threadId !== "string") return false;
      const thread = threads.memo(params.threadId);
      const active = activeTurn(thread);
      // An earlier turn may still look active: Codex doesn't report its end once the gateway has unsubscribed.
      if (method === "turn/start" && !active?.turn.isBetweenTurns) return begin(thread, message);
      if (method === "turn/steer" && active) awaited.set(id, (response) => active.onSteerResponse(message, response));
      return active?.fromGateway(message) ?? false;
    },
    fromHarness(message) {
      const { method, params, result } = message;
      const authMode = method === "account/updated" ? params?.authMode : result?.account?.type;
      if (authMode) isSubscription = /^chatgpt/i.test(authMode);
      // A turn that names no model has that of `thread/start` or `thread/resume`.
      if (typeof result?.thread?.id === "string" && result.model) threads.memo(result.thread.id).model = result.model;
      if (method === undefined) return onResponse(message);
      return typeof params?.threadId === "string" && onNotification(threads.memo(params.threadId), message);
    },
  };
}
