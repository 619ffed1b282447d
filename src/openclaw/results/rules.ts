// Which limit and which kind of cut each tool's result gets.

import type { CapSettings } from "../../settings/caps.ts";
import type { Limit } from "../../truncate/ends.ts";
import { NOTICE_START } from "../../truncate/notice.ts";
import type { Answered } from "../calls.ts";
import { execResult, processResult } from "./command.ts";
import { configSummary } from "./config.ts";
import { inEnvelope, inMarkers } from "./envelope.ts";
import { page } from "./page.ts";
import { sessionsHistory, sessionsList } from "./sessions.ts";
import type { Shape } from "./shape.ts";
import { jsonOrText } from "./text.ts";

export interface Rule extends Limit {
  chars: number;
  shape: Shape;
  /** Set where a result within the limit may still need a cut. */
  mayCutAnySize: boolean;
}

const ANY = Number.POSITIVE_INFINITY;
const onlyBytes = (bytes: number): Limit => ({ bytes, lines: ANY });
function ruleOf({ bytes, lines }: Limit, shape = jsonOrText, mayCutAnySize = false): Rule {
  return { bytes, lines, chars: ANY, shape, mayCutAnySize };
}

export const TAKES_EXCLUDE = ["exec", "read", "web_fetch"];
export const TAKES_SAFE_LIMIT = ["sessions_history", "sessions_list"];

function toolRule({ tool, args, result }: Answered, caps: CapSettings): Rule {
  // In Code Mode, `exec` runs a program.
  if (tool === "exec" && typeof args.code !== "string")
    return ruleOf(caps.exec, execResult, result.text.includes(NOTICE_START));
  if (tool === "process") return ruleOf(caps.other, processResult);
  if (tool === "read") return ruleOf(caps.read, page);
  if (tool === "web_fetch") return ruleOf(onlyBytes(caps.webFetchBytes));
  if (tool === "nodes") return { ...ruleOf(onlyBytes(ANY)), chars: caps.nodesChars };
  if (tool === "sessions_history") return ruleOf(caps.other, sessionsHistory, true);
  if (tool === "sessions_list") return ruleOf(caps.other, sessionsList, true);
  if (tool === "gateway" && args.action === "config.get") return ruleOf(onlyBytes(caps.configGetBytes), configSummary);
  if (tool === "gateway" && /^config\.schema/.test(args.action)) return ruleOf(onlyBytes(caps.configSchemaBytes));
  return ruleOf(caps.other);
}

export function ruleFor(answered: Answered, caps: CapSettings): Rule {
  const { tool, args, isDeferred } = answered;
  const rule = toolRule(answered, caps);
  if (args.excludeFromContext === true && TAKES_EXCLUDE.includes(tool))
    rule.bytes = Math.min(rule.bytes, caps.previewBytes);
  if (isDeferred) rule.shape = inEnvelope(rule.shape);
  // What a command or a file holds is never the gateway's wrapping, however it looks.
  if (isDeferred || !(tool === "read" || tool === "process" || typeof args.command === "string"))
    rule.shape = inMarkers(rule.shape);
  return rule;
}
