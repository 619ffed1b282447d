import { conversationOf, runPasses } from "../../conversation/conversation.ts";
import { leashFor } from "../../detect/leash.ts";
import type { Dialect } from "../../dialect/dialect.ts";
import { dialectAt } from "../../dialect/index.ts";
import type { Guard } from "../guard.ts";
import { failOpen } from "../guard.ts";
import {
  type Fetch,
  type FetchCall,
  isCopyable,
  isSigned,
  methodOf,
  modelOf,
  parseBody,
  requestIn,
  signalOf,
  textOf,
  urlOf,
  withBody,
} from "./request.ts";
import { formatOf, GUARDED, withStream } from "./response.ts";
import type { SentRequest } from "./stream.ts";
import { GuardedStream } from "./stream.ts";
import { send, type Upstream } from "./upstream.ts";

function requestFor(call: FetchCall, dialect: Dialect | undefined, guard: Guard): SentRequest {
  const url = urlOf(call);
  const text = textOf(call);
  const body = parseBody(text);
  const model = modelOf(call, body);
  const policy = guard.policyFor({ url, model });
  if (!dialect || !text || !body) return { call, model, leash: 1, policy };

  const leash = leashFor(dialect.promptOf(body));
  const rewritten = failOpen(guard, () => {
    if (model === undefined || isSigned(call)) return undefined;
    const conversation = conversationOf({ dialect, url, model, body }, text);
    return runPasses(guard.passesFor(policy), conversation) ? withBody(call, body) : undefined;
  });
  return { call: rewritten ?? call, model, leash, policy };
}

/** A Request keeps its body as a stream, which a retry or a rewrite needs as text. */
async function withReadBody(call: FetchCall, request: Request): Promise<FetchCall> {
  try {
    const copy = request.clone().body?.pipeThrough(new TransformStream(), { signal: signalOf(call) ?? undefined });
    return { ...call, bytes: new Uint8Array(await new Response(copy).arrayBuffer()) };
  } catch {
    // Fetch has its own words for a body that can't be read, and for an abort.
    return call;
  }
}

/** The transport for all that passes through `fetch`. */
export function underGuard(fetch: Fetch, guard: Guard): Fetch {
  function watch(response: Response, sent: () => SentRequest, dialect?: Dialect, abort?: Upstream["abort"]): Response {
    const guarded = failOpen(guard, () => {
      const expectsDialect = Boolean(dialect);
      const format = formatOf(response, expectsDialect);
      const request = format && sent();
      const onCall = dialect && guard.callListener?.();
      if (!format || !request || (request.policy.mode === "off" && !onCall)) return undefined;
      const { body } = new GuardedStream({ guard, fetch, format, expectsDialect, onCall }, request, response, abort);
      failOpen(guard, () => guard.onStream?.());
      return withStream(response, body.stream);
    });
    return guarded ?? response;
  }

  async function askModel(original: FetchCall, dialect: Dialect): Promise<Response> {
    const request = original.init?.body == null ? requestIn(original.input) : undefined;
    const isJson =
      request?.body && !request.bodyUsed && /json|text\/plain/.test(request.headers.get("content-type") ?? "");
    const call = isJson ? await withReadBody(original, request) : original;
    const sent = failOpen(guard, () => requestFor(call, dialect, guard));
    if (!sent) return fetch(original.input, original.init);
    // Other APIs have such paths too.
    if (sent.model === undefined) return watch(await fetch(original.input, original.init), () => sent, dialect);
    const upstream = failOpen(guard, () => send(fetch, sent.call));
    if (!upstream) return fetch(original.input, original.init);
    return watch(await upstream.response, () => sent, dialect, upstream.abort);
  }

  const guardedFetch: Fetch = async (input, init) => {
    if (init && typeof init === "object" && GUARDED in init) return fetch(input, init);
    const call = { input, init };
    const dialect = dialectFor(call);
    if (dialect) return askModel(call, dialect);
    return watch(await fetch(input, init), () => requestFor(call, undefined, guard));
  };
  return guardedFetch;
}

function dialectFor(call: FetchCall): Dialect | undefined {
  try {
    return methodOf(call) === "POST" && isCopyable(call) ? dialectAt(urlOf(call).pathname) : undefined;
  } catch {
    // Fetch has its own words for a wrong address.
    return undefined;
  }
}
