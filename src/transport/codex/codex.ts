// The Codex app server's JSON-RPC. One process serves many threads, each with one turn at a time.
import { LRUCache } from "lru-cache";
import { type Json, listOf } from "../../json/json.ts";
import type { Link, Protocol } from "../harness/protocol.ts";
import { type Ask, CodexTurn } from "./turn.ts";

const OWN_REQUEST = "llm-stream-guard-";
/** Turns, and requests, that are under way at once. Past it, the oldest goes on unguarded. */
const MAX_OPEN = 1000;

export function openCodex(link: Link): Protocol {
  const turns = new LRUCache<string, CodexTurn>({ max: MAX_OPEN, dispose: ({ turn }) => turn.endRun() });
  /** By a request's id: takes its response, and says whether that stays behind. */
  const awaited = new LRUCache<string | number, (response: Json) => boolean>({ max: MAX_OPEN });
  let requests = 0;
  let isKnown = false;

  const ask: Ask = (method, params, onResponse) => {
    const id = OWN_REQUEST + ++requests;
    awaited.set(id, (response) => {
      onResponse?.(response);
      return true;
    });
    link.toHarness({ id, method, params });
  };

  function activeIn(threadId: string): CodexTurn | undefined {
    const found = turns.get(threadId);
    if (found?.turn.state !== "over") return found;
    turns.delete(threadId);
    found.sendWaiting();
    return undefined;
  }

  function begin({ id, params }: Json): void {
    const turn = new CodexTurn(link, ask, params);
    turns.set(params.threadId, turn);
    awaited.set(id, ({ result }) => {
      if (typeof result?.turn?.id === "string") turn.name(result.turn.id);
      else turns.delete(params.threadId);
      return false;
    });
  }

  return {
    fromGateway(message) {
      const { id, method, params } = message;
      if (id === undefined || typeof params?.threadId !== "string") return false;
      const active = activeIn(params.threadId);
      // The end of an earlier turn is never told where the gateway had stopped listening to its thread.
      if (method === "turn/start" && !active?.turn.isBetweenTurns) begin(message);
      // The response to more input names the turn.
      if (method === "turn/steer" && active) awaited.set(id, (response) => active.takes(response));
      return active?.takesRequest(message) ?? false;
    },
    fromHarness(message) {
      const { id, method, params } = message;
      if (method === undefined) {
        const onResponse = awaited.get(id);
        awaited.delete(id);
        return onResponse?.(message) ?? false;
      }
      const active = activeIn(params?.threadId);
      if (!active) return false;
      const isTaken = active.takes(message);
      if (method !== "turn/completed") return isTaken;
      isKnown ||= active.hasDeltas;
      if (!isKnown && listOf(params.turn?.items).some((item) => item?.type === "agentMessage" && item.text))
        link.warn(new Error("its reply came in no form that the guard knows"));
      activeIn(params.threadId);
      return isTaken;
    },
  };
}
