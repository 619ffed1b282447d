// Reading a fetch call as a request to a model, and making the same call with another body.
import zlib from "node:zlib";
import { conversationOf, runPasses } from "../../conversation/conversation.ts";
import { leashFor } from "../../detect/leash.ts";
import type { Dialect } from "../../dialect/dialect.ts";
import { dialectAt } from "../../dialect/index.ts";
import { isObject, type Json, tryParse } from "../../json/json.ts";
import { rewriteJson } from "../../json/json-text.ts";
import type { Policy } from "../../reply/policy.ts";
import type { Work } from "../../util/work.ts";
import type { OnCall } from "../calls.ts";
import type { Guard } from "../guard.ts";
import { failOpen, tellFault } from "../guard.ts";
import { ownResponse } from "./ending.ts";
import type { Format } from "./frames.ts";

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

/** A request as it went out, and what is known of it. */
export interface SentRequest {
  call: FetchCall;
  model?: string;
  leash: number;
  policy: Policy;
  startedAt: number;
  /** The kind of stream that it asks for. */
  format?: Format;
  isStructured?: boolean;
  offersTools?: boolean;
  /** Set where a pass has ended the run. The request is then not sent. */
  answer?: Response;
  /** A pass listens to the calls of the response. */
  onCall?: OnCall;
}

/** Reads a call, and runs it through the passes. */
export function* requestFor(call: FetchCall, dialect: Dialect | undefined, guard: Guard): Work<SentRequest> {
  const startedAt = performance.now();
  const url = urlOf(call);
  const text = textOf(call);
  const body = parseBody(text);
  const model = modelOf(call, body);
  const policy = guard.policyFor({ url, model });
  if (!dialect || !text || !body) return { call, model, leash: 1, policy, startedAt };

  const leash = leashFor(dialect.promptOf(body));
  const passes = failOpen(guard, () => (model === undefined || isSigned(call) ? [] : guard.passesFor(policy))) ?? [];
  const conversation = conversationOf({ dialect, url, model, body }, text);
  const isStructured = dialect.asksJson(body);
  conversation.isStructured = isStructured;
  conversation.isKept = dialect.tools.keeps?.(body);
  const isEdited = yield* runPasses(passes, conversation, (error) => tellFault(guard, error));
  const format = dialect.asksStream(body, url) ? (dialect.sendsLines ? "ndjson" : "sse") : undefined;
  const { ending, request, onCall } = conversation;
  if (ending) return { call, model, leash, policy, startedAt, answer: ownResponse(request, format, ending) };
  const rewritten = isEdited ? failOpen(guard, () => withBody(call, text, body)) : undefined;
  const wishes = { isStructured, offersTools: conversation.offered().length > 0 };
  return { call: rewritten ?? call, model, leash, policy, startedAt, format, onCall, ...wishes };
}
