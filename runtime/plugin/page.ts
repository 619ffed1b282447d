import type { IncomingMessage, ServerResponse } from "node:http";
import { mayRead, READ_SCOPE } from "../../src/openclaw/scopes.ts";
import { isChatCommand } from "../../src/owner/message.ts";
import type { PageSubject } from "../../src/page/facts.ts";
import { sendPage } from "../../src/page/response.ts";
import type { Preload } from "../patches/patch.ts";
import { contextOf, coverageFactsOf, hostCommandOf } from "./health.ts";

function subjectOf(guard: Preload): PageSubject {
  const { state, settings, config, variables } = contextOf(guard);
  const { app, gateways } = coverageFactsOf(guard);
  const commandFor = (words: string): string => `${isChatCommand(words) ? "/guard" : hostCommandOf(guard)} ${words}`;
  return { state, settings, config, variables, app, gateways, commandFor };
}

/** The route is registered with `auth: "gateway"`, so OpenClaw has already checked the token or the tab's cookie. */
export async function servePage(guard: Preload, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const refuse = (status: number, text: string): void =>
    void response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
  try {
    if (await mayRead(guard.app)) await sendPage(subjectOf(guard), request, response);
    else refuse(403, `This page needs the scope ${READ_SCOPE}.`);
  } catch (error) {
    guard.fault("the page", error);
    refuse(500, `LLM Stream Guard can't show its page. On the host, run: ${hostCommandOf(guard)} status`);
  }
}
