import { type Fetch, type FetchCall, signalOf } from "./request.ts";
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
  return { response: new Promise((resolve) => resolve(fetch(call.input, init))), abort: (reason) => own.abort(reason) };
}
