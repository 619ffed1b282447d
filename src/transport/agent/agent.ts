// The transport for the stream function of the gateway's Agent. Every model that the gateway runs itself passes here,
// also by WebSocket and Bedrock, which fetch doesn't see.
import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { userTextsIn } from "../../dialect/messages.ts";
import type { Json } from "../../json/json.ts";
import { withMessage } from "../../openclaw/caller.ts";
import { isSubscription } from "../../openclaw/prices.ts";
import { mayAvoidFetch } from "../../openclaw/routes.ts";
import { asksForSummary } from "../../openclaw/turns.ts";
import { type Guard, hold } from "../../turn/guard.ts";
import { latestMessage, latestPrompt } from "../../turn/prompt.ts";
import { endingFor, type Turn } from "../../turn/turn.ts";
import { charsOf } from "../../turn/usage.ts";
import { inSlices } from "../../util/work.ts";
import { ABILITIES } from "../abilities.ts";
import type { OuterRequest } from "../outer.ts";
import { AgentRequest, type EventStream, type StreamArguments, type StreamFunction } from "./request.ts";
import { type AgentRun, RunStopper } from "./run.ts";
import { AgentStream } from "./stream.ts";

/** One call of a stream function. What it starts may outlive it, as a cached socket does. */
interface CallScope {
  isOpen: boolean;
  stream?: AgentStream;
}

export interface AgentTransport {
  /** Returns the stream function for one run. */
  wrap(send: StreamFunction, run?: AgentRun): StreamFunction;
  /** For fetch: the request that is being sent in the present async context. */
  outerRequest(): OuterRequest | undefined;
}

/** Of a message, only its content is sent. */
const sizeOf = ({ systemPrompt, tools, messages }: Json): number =>
  charsOf([systemPrompt, tools, messages.map((message: Json) => message?.content)]);

/** `previous` is the turn as its last request left it. Only fetch learns whether the reply must be JSON. */
function turnOf(guard: Guard, [model, context, options]: StreamArguments, previous: Turn | undefined): Turn {
  const url = new URL(URL.canParse(model.baseUrl) ? model.baseUrl : "about:blank");
  const { id, provider, cost: price } = model;
  const texts = userTextsIn(context.messages);
  return {
    // The prompt may begin with an earlier message, whose run has failed.
    ...withMessage(guard.findOrigin(context.systemPrompt), latestMessage(texts)),
    id: previous?.id ?? randomUUID(),
    target: { url, model: id, provider, price, isSubscription: isSubscription(model, options?.apiKey) },
    prompt: latestPrompt(texts),
    isStructured: previous?.isStructured,
    isCompaction: !context.tools?.length && asksForSummary(String(context.systemPrompt)),
    requestChars: sizeOf(context),
    can: ABILITIES.agent,
  };
}

export function createAgentTransport(guard: Guard): AgentTransport {
  const scopes = new AsyncLocalStorage<CallScope>();
  const outerRequest = (): AgentStream | undefined =>
    scopes.getStore()?.isOpen ? scopes.getStore()?.stream : undefined;

  async function open(
    send: StreamFunction,
    args: StreamArguments,
    turn: Turn,
    stopper: RunStopper,
  ): Promise<AgentStream> {
    const [model, context, options] = args;
    const { run } = stopper;
    const request = new AgentRequest(context);
    const { ending, ...decision } = await inSlices(guard.beforeRequest(turn, request.turns().at(-1) ?? []));
    await hold(decision, options?.signal, () => Boolean(stopper.ending || run.hasNewMessage?.()));
    // A request that is sure to pass fetch is edited there, after all the gateway's own changes to it.
    const editsHere = !ending && mayAvoidFetch(model);
    const isEdited = editsHere && (await inSlices(guard.editRequest(turn, request)));
    const sent: StreamArguments = isEdited ? [model, request.editedContext(), options] : args;
    const stream = new AgentStream(guard, turn, send, sent, editsHere);
    stopper.request = stream;
    if (stopper.ending) stream.close(stopper.ending);
    else if (ending) stream.close(endingFor(turn, ending));
    guard.failOpen(() => run.onStream?.());
    return stream;
  }

  /** The request is sent when the stream is first read. */
  function guardedStream(
    opening: () => Promise<AgentStream>,
    sendUnguarded: () => ReturnType<StreamFunction>,
  ): EventStream {
    const scope: CallScope = { isOpen: true };
    let unguarded: EventStream | undefined;
    let events: AsyncIterator<Json> | undefined;

    async function begin(): Promise<IteratorResult<Json>> {
      try {
        scope.stream = await opening();
        events = scope.stream.events();
      } catch (error) {
        guard.fault(error);
        unguarded = await sendUnguarded();
        events = unguarded[Symbol.asyncIterator]();
      }
      return events.next();
    }

    const next = (): Promise<IteratorResult<Json>> => events?.next() ?? begin();
    const stream: EventStream = {
      [Symbol.asyncIterator]: () => ({
        next: () => scopes.run(scope, next),
        async return() {
          scope.isOpen = false;
          return (await events?.return?.()) ?? { done: true, value: undefined };
        },
      }),
      async result() {
        // A caller may want the message alone.
        if (!events) for await (const _ of stream);
        scope.isOpen = false;
        return (unguarded ?? scope.stream)?.result();
      },
    };
    return stream;
  }

  function wrap(send: StreamFunction, run: AgentRun = {}): StreamFunction {
    const stopper = new RunStopper(run);
    let turn: Turn | undefined;
    return (...args) => {
      if (outerRequest()) return send(...args);
      turn = guard.failOpen(() => ({ ...turnOf(guard, args, turn), runSignal: run.signal?.() }));
      const own = turn;
      if (!own) return send(...args);
      stopper.beginRequest(guard, own, args[0]);
      return guardedStream(
        () => open(send, args, own, stopper),
        () => {
          stopper.request = undefined;
          return send(...args);
        },
      );
    };
  }

  return { wrap, outerRequest };
}
