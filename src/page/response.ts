import type { IncomingMessage, ServerResponse } from "node:http";
import type { PageSubject } from "./facts.ts";
import { PAGE_POLICY, renderTab } from "./page.ts";
import { viewInQuery } from "./view.ts";

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  // Only a header can say who may show the page in a frame.
  "content-security-policy": `${PAGE_POLICY}; frame-ancestors 'self'`,
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/** Answers a request that is allowed to see the page. If it throws, nothing has been sent. */
export async function sendPage(
  subject: PageSubject,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (request.method !== "GET" && request.method !== "HEAD")
    return void response.writeHead(405, { allow: "GET, HEAD" }).end();
  const page = await renderTab(subject, viewInQuery(new URLSearchParams(request.url?.split("?")[1])));
  response.writeHead(200, HEADERS).end(page);
}
