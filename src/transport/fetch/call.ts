// Reading a fetch call as a request to a model, and making the same call with another body.
import zlib from "node:zlib";
import type { Dialect } from "../../dialect/dialect.ts";
import { dialectAt } from "../../dialect/index.ts";
import { isObject, type Json, tryParse } from "../../json/json.ts";
import { rewriteJson } from "../../json/json-text.ts";
import { isSubscription } from "../../openclaw/prices.ts";

export type Fetch = typeof globalThis.fetch;
export type FetchInput = Parameters<Fetch>[0];

/** Twice the largest request that a provider takes. A larger one goes on unread. */
const MAX_BODY_BYTES = 64 * 1024 * 1024;

/** Headers that vouch for the body's bytes. */
const SIGNATURE_HEADER = /signature|digest|content-md5|sha-?256|hmac/;
const SIGNING_SCHEME = /^(\S*(hmac|ecdsa|sha256)\S*|signature)\s/i;

const MODEL_IN_PATH = /\/(?:models|deployments)\/([^/:]+)[/:]/;

/** The arguments of one fetch. */
export interface FetchCall {
  input: FetchInput;
  init?: RequestInit;
  /** A copy of the body that `input` keeps as a stream. */
  bytes?: Uint8Array;
}

/** Whether its init survives being copied. One that inherits its fields, as a Request does, would lose them. */
export function isCopyable({ init }: FetchCall): boolean {
  const prototype = init && Object.getPrototypeOf(init);
  return !prototype || Object.getPrototypeOf(prototype) === null;
}

export const requestIn = (input: FetchInput): Request | undefined =>
  typeof input === "object" && "method" in input ? input : undefined;

export const urlOf = ({ input }: FetchCall): URL => new URL(requestIn(input)?.url ?? String(input));

export const methodOf = ({ input, init }: FetchCall): string =>
  (init?.method ?? requestIn(input)?.method ?? "GET").toUpperCase();

export const signalOf = ({ input, init }: FetchCall): AbortSignal | null | undefined =>
  init?.signal === undefined ? requestIn(input)?.signal : init.signal;

const headersOf = ({ input, init }: FetchCall): Headers => new Headers(init?.headers ?? requestIn(input)?.headers);

/** The body as text, where it can be had without waiting or using it up. */
export function textOf(call: FetchCall): string | undefined {
  const body = call.bytes ?? call.init?.body;
  if (typeof body === "string") return body.length <= MAX_BODY_BYTES ? body : undefined;
  if (!(body instanceof Uint8Array) || body.length > MAX_BODY_BYTES) return undefined;
  const encoding = headersOf(call).get("content-encoding");
  // The gateway compresses what it sends to the ChatGPT back end, where Node can.
  const { zstdDecompressSync } = zlib as { zstdDecompressSync?: typeof zlib.gunzipSync };
  if (encoding === "zstd") return zstdDecompressSync?.(body, { maxOutputLength: MAX_BODY_BYTES }).toString();
  return encoding ? undefined : new TextDecoder().decode(body);
}

export function parseBody(text: string | undefined): Json {
  const body = text === undefined ? undefined : tryParse(text);
  return isObject(body) ? body : undefined;
}

/** Google and Azure name the model in the address. A deployment's log feed has such an address too, but is no POST. */
export function modelOf(call: FetchCall, body: Json): string | undefined {
  const path = methodOf(call) === "POST" ? urlOf(call).pathname : "";
  const model = typeof body?.model === "string" ? body.model : MODEL_IN_PATH.exec(path)?.[1];
  return model?.slice(0, 200);
}

export function isSigned(call: FetchCall): boolean {
  const headers = headersOf(call);
  return (
    [...headers.keys()].some((name) => SIGNATURE_HEADER.test(name)) ||
    SIGNING_SCHEME.test(headers.get("authorization") ?? "")
  );
}

/** The gateway names the account in each request under a ChatGPT sign-in (docs/concepts/usage-tracking.md). */
export function isSubscribed(call: FetchCall): boolean {
  const headers = headersOf(call);
  return headers.has("chatgpt-account-id") || isSubscription({}, headers.get("authorization"));
}

/** `body` was parsed from `text`, and edited. */
export function withBody(call: FetchCall, text: string, body: Json, edit?: (headers: Headers) => void): FetchCall {
  const headers = headersOf(call);
  headers.delete("content-length");
  headers.delete("content-encoding");
  edit?.(headers);
  // A plain object suits every fetch: the gateway's own has another Headers class.
  const init = { ...call.init, headers: Object.fromEntries(headers), body: rewriteJson(text, body) };
  return { input: call.input, init };
}

export function dialectFor(call: FetchCall): Dialect | undefined {
  try {
    return methodOf(call) === "POST" && isCopyable(call) ? dialectAt(urlOf(call).pathname) : undefined;
  } catch {
    // Fetch has its own words for a wrong address.
    return undefined;
  }
}

/** A Request keeps its body as a stream, which a retry or a rewrite needs as text. */
export async function withReadBody(call: FetchCall): Promise<FetchCall> {
  const request = requestIn(call.input);
  if (!request?.body || request.bodyUsed || !/json|text\/plain/.test(request.headers.get("content-type") ?? ""))
    return call;
  try {
    const copy = request.clone().body?.pipeThrough(new TransformStream(), { signal: signalOf(call) ?? undefined });
    return { ...call, bytes: new Uint8Array(await new Response(copy).arrayBuffer()) };
  } catch {
    // Fetch has its own words for a body that can't be read, and for an abort.
    return call;
  }
}
