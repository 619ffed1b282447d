// A reply of the guard's own, in place of the provider's.
import { randomBytes } from "node:crypto";
import type { Dialect } from "../../dialect/dialect.ts";
import type { Json } from "../../json/json.ts";
import { type Format, writeFrame } from "./frames.ts";
import { GUARDED } from "./response.ts";

const TYPES = { sse: "text/event-stream", ndjson: "application/x-ndjson" };

function eventsOf(dialect: Dialect, opening: Json, text: string): unknown[] {
  const codec = dialect.openReply();
  codec.read(opening, () => {});
  codec.sent(opening);
  return [opening, ...codec.say("text", text), ...codec.end()];
}

/** `format` is missing where the request asked for no stream. */
export function ownResponse(
  dialect: Dialect,
  model: string,
  request: Json,
  format: Format | undefined,
  text: string,
): Response {
  const id = `guard${randomBytes(12).toString("hex")}`;
  const body = format
    ? Buffer.concat(
        eventsOf(dialect, dialect.opening(id, model, request), text).map((event) =>
          writeFrame(format, dialect.namesEvents, event),
        ),
      )
    : JSON.stringify(dialect.wholeReply(id, model, text));
  const response = new Response(body, { headers: { "content-type": format ? TYPES[format] : "application/json" } });
  return Object.defineProperty(response, GUARDED, { value: true });
}
