import type { Dialect } from "../../dialect/dialect.ts";
import { atOnce, inSlices } from "../../util/work.ts";
import { toAll } from "../calls.ts";
import type { Guard } from "../guard.ts";
import { failOpen, tellFault } from "../guard.ts";
import type { SentRequest } from "./request.ts";
import { dialectFor, type Fetch, type FetchCall, requestFor, signalOf, withReadBody } from "./request.ts";
import { formatOf, GUARDED, withStream } from "./response.ts";
import { GuardedStream } from "./stream.ts";
import { send, type Upstream } from "./upstream.ts";

/** Ollama sends not even headers during a tool call, or while it loads a model, so this can't be judged. */
const SILENCE_SECONDS = 120;

/** The transport for all that passes through `fetch`. */
export function underGuard(fetch: Fetch, guard: Guard): Fetch {
  function watch(response: Response, sent: () => SentRequest, dialect?: Dialect, abort?: Upstream["abort"]): Response {
    const guarded = failOpen(guard, () => {
      const expectsDialect = Boolean(dialect);
      const format = formatOf(response, dialect && sent().format);
      const request = format && sent();
      const onCall = dialect && toAll(guard.callListener?.(), request?.onCall);
      if (!format || !request || (request.policy.mode === "off" && !onCall)) return undefined;
      const { body } = new GuardedStream({ guard, fetch, format, expectsDialect, onCall }, request, response, abort);
      failOpen(guard, () => guard.onStream?.());
      return withStream(response, body.stream);
    });
    return guarded ?? response;
  }

  async function askModel(original: FetchCall, dialect: Dialect): Promise<Response> {
    const call = original.init?.body == null ? await withReadBody(original) : original;
    const work = failOpen(guard, () => inSlices(requestFor(call, dialect, guard)));
    const sent = work instanceof Promise ? await work.catch((error) => tellFault(guard, error)) : work;
    if (!sent) return fetch(original.input, original.init);
    if (sent.answer) {
      signalOf(call)?.throwIfAborted();
      return sent.answer;
    }
    // Other APIs have such paths too.
    if (sent.model === undefined) return watch(await fetch(original.input, original.init), () => sent, dialect);
    const upstream = failOpen(guard, () => send(fetch, sent.call));
    if (!upstream) return fetch(original.input, original.init);
    const silence = { event: "silence", model: sent.model, attempt: 1, seconds: SILENCE_SECONDS } as const;
    const isWatched = sent.format && sent.policy.mode !== "off";
    const timer = isWatched
      ? setTimeout(() => failOpen(guard, () => guard.onSilence?.(silence)), SILENCE_SECONDS * 1000).unref()
      : undefined;
    return watch(await upstream.response.finally(() => clearTimeout(timer)), () => sent, dialect, upstream.abort);
  }

  const guardedFetch: Fetch = async (input, init) => {
    if (init && typeof init === "object" && GUARDED in init) return fetch(input, init);
    const call = { input, init };
    const dialect = dialectFor(call);
    if (dialect) return askModel(call, dialect);
    return watch(await fetch(input, init), () => atOnce(requestFor(call, undefined, guard)));
  };
  return guardedFetch;
}
