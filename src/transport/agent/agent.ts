// The transport for the gateway's own stream function, which sees what fetch doesn't: WebSocket and Bedrock.
import { AsyncLocalStorage } from "node:async_hooks";
import { collapsePasses } from "../../conversation/collapse.ts";
import type { Json } from "../../json/json.ts";
import { inSlices } from "../../util/work.ts";
import { failOpen, type Guard, tellFault } from "../guard.ts";
import { agentRequestFor, type EventStream, type StreamFunction } from "./request.ts";
import { AgentStream } from "./stream.ts";

/** One call of a stream function. What it starts may outlive it, as a cached socket does. */
interface CallScope {
  isOpen: boolean;
  stream?: AgentStream;
}

export interface AgentTransport {
  /** `guardNow` is asked at each call. A model for which it has none goes on as it is. */
  wrap(send: StreamFunction, guardNow: (model: Json, context: Json) => Guard | undefined): StreamFunction;
  /**
   * The guard for fetch. Only once a request is under way does it show whether it goes by WebSocket or by fetch. It has
   * been through the passes by then, and fetch, which sees more of a reply, takes over the judging.
   */
  besideFetch(guard: Guard): Guard;
}

export function createAgentTransport(): AgentTransport {
  const scopes = new AsyncLocalStorage<CallScope>();
  const present = (): AgentStream | undefined => (scopes.getStore()?.isOpen ? scopes.getStore()?.stream : undefined);

  function guardedStream(guard: Guard, send: StreamFunction, args: Parameters<StreamFunction>): EventStream {
    const scope: CallScope = { isOpen: true };
    let unguarded: EventStream | undefined;
    let isRead = false;

    async function start(): Promise<AsyncIterator<Json>> {
      try {
        scope.stream = new AgentStream(guard, send, await inSlices(agentRequestFor(guard, ...args)));
        failOpen(guard, () => guard.onStream?.());
        return scope.stream.events();
      } catch (error) {
        tellFault(guard, error);
        unguarded = await send(...args);
        return unguarded[Symbol.asyncIterator]();
      }
    }

    function read(): AsyncIterator<Json> {
      let events: AsyncIterator<Json> | undefined;
      isRead = true;
      async function begin(): Promise<IteratorResult<Json>> {
        events = await start();
        return events.next();
      }
      const next = (): Promise<IteratorResult<Json>> => events?.next() ?? begin();
      return {
        next: () => scopes.run(scope, next),
        async return() {
          scope.isOpen = false;
          return (await events?.return?.()) ?? { done: true, value: undefined };
        },
      };
    }

    const stream: EventStream = {
      [Symbol.asyncIterator]: read,
      async result() {
        // A caller may want the message alone.
        if (!isRead) for await (const _ of stream);
        scope.isOpen = false;
        return (unguarded ?? scope.stream)?.result?.();
      },
    };
    return stream;
  }

  return {
    wrap:
      (send, guardNow) =>
      (...args) => {
        const guard = present() ? undefined : guardNow(args[0], args[1]);
        return guard ? guardedStream(guard, send, args) : send(...args);
      },
    besideFetch: (guard) => ({
      ...guard,
      policyFor: (request) => (present()?.hasAskedAgain ? { mode: "off" } : guard.policyFor(request)),
      passesFor: (policy) => (present() ? collapsePasses(policy) : guard.passesFor(policy)),
      callListener: () => (present()?.hasAskedAgain ? undefined : guard.callListener?.()),
      onStream() {
        const stream = present();
        if (stream && !stream.hasAskedAgain) stream.isAside = true;
        guard.onStream?.();
      },
    }),
  };
}
