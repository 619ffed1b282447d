// Which limit and which kind of cut each tool's result gets.

import { capOf } from "../../settings/cap-limits.ts";
import type { CapSettings } from "../../settings/caps.ts";
import type { Cap } from "../../truncate/ends.ts";
import { NOTICE_START } from "../../truncate/notice.ts";
import type { Answered } from "../calls.ts";
import { isSourceFile, showsSource } from "../source.ts";
import { execResult, processResult } from "./command.ts";
import { configSummary } from "./config.ts";
import { inEnvelope, inMarkers } from "./envelope.ts";
import { fetchedPage } from "./fetched.ts";
import { page, pathOf } from "./page.ts";
import { sessionsHistory, sessionsList } from "./sessions.ts";
import type { Shape } from "./shape.ts";
import { jsonOrText } from "./text.ts";

export interface Rule extends Cap {
  /** A limit in characters, to which `slack` applies too. */
  chars: number;
  shape: Shape;
  /** Set where a result within the limit may still need a cut. */
  mayCutAnySize?: boolean;
  /** Source or a diff that a command shows. */
  isSource?: boolean;
}

const ANY = Number.POSITIVE_INFINITY;
const ruleOf = (cap: Cap, shape = jsonOrText): Rule => ({ ...cap, chars: ANY, shape });

export const TAKES_EXCLUDE = ["exec", "read", "web_fetch"];
export const TAKES_SAFE_LIMIT = ["sessions_history", "sessions_list"];

export const plainRule = (caps: CapSettings): Rule => ruleOf(capOf("other", caps));

/** For both tiers. */
export function commandCap(command: unknown, caps: CapSettings): Cap & { isSource: boolean } {
  const isSource = showsSource(command);
  return { ...capOf(isSource ? "sourceCommand" : "command", caps), isSource };
}

function toolRule({ tool, args, result: { text } }: Answered, caps: CapSettings): Rule {
  const asks = (name: string): boolean => Number(args[name]) >= 1;
  const action = tool === "gateway" && typeof args.action === "string" ? args.action : "";
  // In Code Mode, `exec` runs a program.
  if (tool === "exec" && typeof args.code !== "string")
    return { ...ruleOf(commandCap(args.command, caps), execResult), mayCutAnySize: text.includes(NOTICE_START) };
  if (tool === "process") return ruleOf(capOf("other", caps, args.action === "log" && asks("limit")), processResult);
  if (tool === "read")
    return ruleOf(capOf("dataRead", caps, asks("limit") || isSourceFile(pathOf(args) ?? "", text)), page);
  if (tool === "web_fetch") return ruleOf(capOf("fetch", caps, asks("maxChars")), fetchedPage);
  if (tool === "browser") return ruleOf(capOf("other", caps, asks("maxChars")));
  if (tool === "nodes") return { ...ruleOf(capOf("nodes", caps)), bytes: ANY, chars: capOf("nodes", caps).bytes };
  if (TAKES_SAFE_LIMIT.includes(tool)) {
    const shape = tool === "sessions_list" ? sessionsList : sessionsHistory;
    return { ...ruleOf(capOf("other", caps, asks("limit")), shape), mayCutAnySize: true };
  }
  if (action === "config.get") return ruleOf(capOf("config", caps), configSummary);
  return action.startsWith("config.schema") ? ruleOf(capOf("configSchema", caps)) : plainRule(caps);
}

/** What a command or a file holds is never the gateway's wrapping, however it looks. */
export const isRaw = ({ tool, args, isDeferred }: Answered): boolean =>
  !isDeferred && (tool === "read" || tool === "process" || typeof args.command === "string");

export function ruleFor(answered: Answered, caps: CapSettings): Rule {
  const { tool, args, isDeferred } = answered;
  const rule = toolRule(answered, caps);
  // The argument's description promises this limit.
  if (args.excludeFromContext === true && TAKES_EXCLUDE.includes(tool))
    Object.assign(rule, { bytes: Math.min(rule.bytes, caps.previewBytes), slack: { ...rule.slack, bytes: 0 } });
  if (isDeferred) rule.shape = inEnvelope(rule.shape);
  if (!isRaw(answered)) rule.shape = inMarkers(rule.shape);
  return rule;
}
