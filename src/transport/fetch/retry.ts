import { randomUUID } from "node:crypto";
import type { Dialect } from "../../dialect/dialect.ts";
import { type FetchCall, isCopyable, isSigned, parseBody, textOf, withBody } from "./request.ts";

/** The call that asks again after a cut, if this one can be changed. */
export function retryOf(call: FetchCall, dialect: Dialect): FetchCall | undefined {
  const body = parseBody(textOf(call));
  if (!body || !isCopyable(call) || isSigned(call) || !dialect.askAgain(body)) return undefined;
  return withBody(call, body, (headers) => {
    // Under the old key the provider would replay the loop, or refuse the new body.
    for (const name of [...headers.keys()]) if (name.includes("idempotency")) headers.set(name, randomUUID());
  });
}
