// The transport for all that passes through `fetch`.
import type { Dialect } from "../../dialect/dialect.ts";
import type { Guard } from "../../turn/guard.ts";
import type { Turn } from "../../turn/turn.ts";
import type { OuterRequest } from "../outer.ts";
import { dialectFor, type Fetch, type FetchCall, signalOf, withReadBody } from "./call.ts";
import { KeptReplies } from "./kept-replies.ts";
import { prepare, type SentRequest, turnOf } from "./request.ts";
import { formatOf, GUARDED, withStream } from "./response.ts";
import { GuardedStream } from "./stream.ts";
import { send, type Upstream } from "./upstream.ts";
import { isWholeReply, reportOf } from "./whole-reply.ts";

/** Ollama sends not even headers during a tool call, or while it loads a model, so this is only reported. */
const SILENCE_SECONDS = 120;

/** Returns a fetch that stands in for `fetch`. `onStream` is called for each response that is watched. */
export type WrapFetch = (fetch: Fetch, onStream?: () => void) => Fetch;

/** `outerRequest` gives the request that another transport is sending in the present async context, if there is one. */
export function createFetchTransport(guard: Guard, outerRequest?: () => OuterRequest | undefined): WrapFetch {
  const kept = new KeptReplies();

  return (fetch, onStream) => {
    function watch(
      response: Response,
      request: SentRequest,
      abort?: Upstream["abort"],
      outer?: OuterRequest,
    ): Response {
      const format = formatOf(response, request.format);
      const expectsDialect = dialectFor(request.call) !== undefined;
      const isWanted = format && expectsDialect && (guard.wantsReply(request.turn) || request.keepCall);
      if (!format || !(request.judge || isWanted)) return response;
      const stream = new GuardedStream({ guard, fetch, format, expectsDialect }, request, response, abort);
      const watched = withStream(response, stream.body.stream);
      guard.failOpen(() => {
        outer?.takeOver(stream.reply);
        onStream?.();
      });
      return watched;
    }

    function countWhole(response: Response, turn: Turn, dialect: Dialect): void {
      if (!isWholeReply(response) || !guard.wantsReply(turn)) return;
      reportOf(response.clone(), dialect)
        .then((report) => guard.afterReply(turn, report))
        .catch((error) => guard.fault(error));
    }

    async function askModel(original: FetchCall, dialect: Dialect): Promise<Response> {
      const outer = guard.failOpen(() => outerRequest?.());
      const call = original.init?.body == null ? await withReadBody(original) : original;
      const request = await prepare(guard, kept, call, dialect, outer).catch((error) => guard.fault(error));
      if (!request) return fetch(original.input, original.init);
      if (request.answer) {
        signalOf(call)?.throwIfAborted();
        return request.answer;
      }
      // The mark keeps any other patched fetch on its way from guarding the request again.
      const upstream =
        request.turn.target.model === undefined ? undefined : guard.failOpen(() => send(fetch, request.call));
      const responding = upstream?.response ?? fetch(original.input, original.init);
      if (outer?.isRetry) return responding;
      const judge = guard.failOpen(() => guard.judgeReply(request.turn));
      const startedAt = performance.now();
      const tellSilence = (): void => guard.failOpen(() => judge?.onSilence(1, SILENCE_SECONDS));
      const timer = upstream && request.format ? setTimeout(tellSilence, SILENCE_SECONDS * 1000).unref() : undefined;
      const response = await responding.finally(() => clearTimeout(timer));
      // An outer transport reports such a reply itself.
      if (upstream && !outer && !request.format) guard.failOpen(() => countWhole(response, request.turn, dialect));
      return (
        guard.failOpen(() => watch(response, { ...request, judge, startedAt }, upstream?.abort, outer)) ?? response
      );
    }

    /** A stream from any other address may still be a model's. */
    function watchOther(response: Response, call: FetchCall): Response {
      if (!formatOf(response, undefined)) return response;
      const outer = outerRequest?.();
      const turn = outer?.turn ?? turnOf(guard, call);
      return watch(response, { call, turn, judge: guard.judgeReply(turn) }, undefined, outer);
    }

    return async function guardedFetch(input, init) {
      if (init && typeof init === "object" && GUARDED in init) return fetch(input, init);
      const call = { input, init };
      const dialect = dialectFor(call);
      if (dialect) return askModel(call, dialect);
      const response = await fetch(input, init);
      return guard.failOpen(() => watchOther(response, call)) ?? response;
    };
  };
}
