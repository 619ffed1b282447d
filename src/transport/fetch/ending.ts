// A reply of the guard's own, in place of the provider's.
import { randomBytes } from "node:crypto";
import type { ModelRequest } from "../../conversation/conversation.ts";
import { type Format, writeFrame } from "./frames.ts";
import { GUARDED } from "./response.ts";

const TYPES = { sse: "text/event-stream", ndjson: "application/x-ndjson" };

function eventsOf({ dialect, model = "", body }: ModelRequest, id: string, text: string): unknown[] {
  const codec = dialect.openReply();
  const opening = dialect.opening(id, model, body);
  codec.read(opening, () => {});
  codec.sent(opening);
  return [opening, ...codec.say("text", text), ...codec.end()];
}

/** `format` is missing where the request asked for no stream. */
export function ownResponse(request: ModelRequest, format: Format | undefined, text: string): Response {
  const { dialect, model = "" } = request;
  const id = `guard${randomBytes(12).toString("hex")}`;
  const body = format
    ? Buffer.concat(eventsOf(request, id, text).map((event) => writeFrame(format, dialect.namesEvents, event)))
    : JSON.stringify(dialect.wholeReply(id, model, text));
  const response = new Response(body, { headers: { "content-type": format ? TYPES[format] : "application/json" } });
  return Object.defineProperty(response, GUARDED, { value: true });
}
