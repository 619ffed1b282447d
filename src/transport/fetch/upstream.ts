import { randomUUID } from "node:crypto";
import type { Codec, Dialect } from "../../dialect/dialect.ts";
import { raiseTemperature } from "../../turn/temperature.ts";
import { type Fetch, type FetchCall, isCopyable, isSigned, parseBody, signalOf, textOf, withBody } from "./call.ts";
import { GUARDED } from "./response.ts";

/** A request under way that the guard can abort, as can its caller. */
export interface Upstream {
  response: Promise<Response>;
  abort(reason: unknown): void;
}

/** Throws only before anything has been sent. A failure of `fetch` itself is in `response`. */
export function send(fetch: Fetch, call: FetchCall): Upstream {
  const own = new AbortController();
  const callers = signalOf(call);
  const signal = callers ? AbortSignal.any([callers, own.signal]) : own.signal;
  // A combined signal holds its sources weakly, and before Node 22.16 a timeout that is collected never fires.
  Object.defineProperty(signal, GUARDED, { value: callers });
  const init = { ...call.init, signal, [GUARDED]: true };
  let giveUp: (reason: unknown) => void;
  const response = new Promise<Response>((resolve, reject) => {
    giveUp = reject;
    Promise.resolve(fetch(call.input, init)).then(resolve, reject);
  });
  function abort(reason: unknown): void {
    own.abort(reason);
    // A fetch of the caller's own may ignore the signal.
    giveUp(reason);
  }
  return { response, abort };
}

/** The call that asks again after a cut, if this one can be changed. */
export function retryOf(call: FetchCall, dialect: Dialect, cut: Codec): FetchCall | undefined {
  const text = textOf(call);
  const body = parseBody(text);
  if (!text || !body || !isCopyable(call) || isSigned(call) || !dialect.askAgain(body, cut)) return undefined;
  raiseTemperature(dialect.samplingOf ? dialect.samplingOf(body) : body);
  return withBody(call, text, body, (headers) => {
    // Under the old key the provider would replay the loop, or refuse the new body.
    for (const name of [...headers.keys()]) if (name.includes("idempotency")) headers.set(name, randomUUID());
  });
}
