import { createLoopDetector } from "../../detect/detector.ts";
import { leashFor } from "../../detect/leash.ts";
import type { Dialect } from "../../dialect/dialect.ts";
import { dialectAt } from "../../dialect/index.ts";
import { NOTICE_START } from "../../reply/notice.ts";
import { failOpen, type GuardOptions, type Policy } from "../guard.ts";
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
import { guardBody } from "./stream.ts";
import { send, type Upstream } from "./upstream.ts";

/** A call as it goes out, and what is known of it. */
interface Plan {
  call: FetchCall;
  model?: string;
  leash: number;
  policy: Policy;
}

function planFor(call: FetchCall, dialect: Dialect | undefined, options: GuardOptions): Plan {
  const url = urlOf(call);
  const text = textOf(call);
  const body = parseBody(text);
  const model = modelOf(call, body);
  const { mode, preset, ratio, retries } = options;
  const policy = { mode, preset, ratio, retries, ...options.policyFor?.({ url, model }) };
  if (!dialect || !body) return { call, model, leash: 1, policy };

  const leash = leashFor(dialect.promptOf(body));
  const rewritten = failOpen(options, () => {
    if (model === undefined || isSigned(call)) return undefined;
    const hasCollapsed =
      (policy.mode ?? "on") === "on" && text?.includes(NOTICE_START) && dialect.collapseHistory(body);
    return options.rewrite?.({ dialect, url, model, body }) || hasCollapsed ? withBody(call, body) : undefined;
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

/** Returns a fetch that behaves as the given one, except that it cuts a model's stream when it falls into a loop. */
export function guardFetch<F extends (input: never, init?: never) => Promise<unknown>>(
  given: F,
  options: GuardOptions = {},
): F {
  const fetch = given as unknown as Fetch;
  // A wrong preset is the programmer's mistake, and is told now.
  if (options.preset !== undefined) createLoopDetector({ preset: options.preset });

  function watch(response: Response, plan: () => Plan, dialect?: Dialect, abort?: Upstream["abort"]): Response {
    const guarded = failOpen(options, () => {
      const format = formatOf(response, Boolean(dialect));
      const known = format && plan();
      const onCall = dialect && options.callListener?.();
      if (!format || !known || (known.policy.mode === "off" && !onCall)) return undefined;
      const body = guardBody({
        ...known,
        fetch,
        response,
        abort,
        format,
        expectsDialect: Boolean(dialect),
        options,
        onCall,
      });
      failOpen(options, () => options.onStream?.());
      return withStream(response, body);
    });
    return guarded ?? response;
  }

  async function askModel(original: FetchCall, dialect: Dialect): Promise<Response> {
    const request = original.init?.body == null ? requestIn(original.input) : undefined;
    const isJson =
      request?.body && !request.bodyUsed && /json|text\/plain/.test(request.headers.get("content-type") ?? "");
    const call = isJson ? await withReadBody(original, request) : original;
    const plan = failOpen(options, () => planFor(call, dialect, options));
    if (!plan) return fetch(original.input, original.init);
    // Other APIs have such paths too.
    if (plan.model === undefined) return watch(await fetch(original.input, original.init), () => plan, dialect);
    const upstream = failOpen(options, () => send(fetch, plan.call));
    if (!upstream) return fetch(original.input, original.init);
    return watch(await upstream.response, () => plan, dialect, upstream.abort);
  }

  const guardedFetch: Fetch = async (input, init) => {
    if (init && typeof init === "object" && GUARDED in init) return fetch(input, init);
    const call = { input, init };
    const dialect = dialectFor(call);
    if (dialect) return askModel(call, dialect);
    return watch(await fetch(input, init), () => planFor(call, undefined, options));
  };
  return guardedFetch as unknown as F;
}

function dialectFor(call: FetchCall): Dialect | undefined {
  try {
    return methodOf(call) === "POST" && isCopyable(call) ? dialectAt(urlOf(call).pathname) : undefined;
  } catch {
    // Fetch has its own words for a wrong address.
    return undefined;
  }
}
