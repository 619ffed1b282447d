// Which limit and which kind of cut each tool's result gets.

import type { Json } from "../../json/json.ts";
import { capOf } from "../../settings/cap-limits.ts";
import type { CapSettings } from "../../settings/caps.ts";
import type { Cap } from "../../truncate/ends.ts";
import { NOTICE_START } from "../../truncate/notice.ts";
import type { Answered } from "../calls.ts";
import { classifyCommand, isDocument, isSourceFile } from "../source.ts";
import { execResult, processResult } from "./command.ts";
import { configSummary } from "./config.ts";
import { inEnvelope, inMarkers } from "./envelope.ts";
import { fetchedPage } from "./fetched.ts";
import { isUnpaged, page, pathOf } from "./page.ts";
import { sessionsHistory, sessionsList } from "./sessions.ts";
import { passes, type Shape } from "./shape.ts";
import { jsonOrText } from "./text.ts";

export interface Rule extends Cap {
  /** A limit in characters, to which `slack` applies too. */
  chars: number;
  shape: Shape;
  /** Set where a result within the limit may still need a cut. */
  mayCutAnySize?: boolean;
  /** Source or a diff that a command shows. */
  isSource?: boolean;
  /** One file that is no log, and is small enough to pass whole. */
  isWholeFile?: boolean;
}

const ANY = Number.POSITIVE_INFINITY;
const ruleOf = (cap: Cap, shape = jsonOrText): Rule => ({ ...cap, chars: ANY, shape });

export const TAKES_EXCLUDE = ["exec", "read", "web_fetch"];
export const TAKES_SAFE_LIMIT = ["sessions_history", "sessions_list"];

export const plainRule = (caps: CapSettings): Rule => ruleOf(capOf("other", caps));

/** The limit on a command's output, both while it runs and in a request. Only a request has the `output` to go by. */
export function commandCap(
  command: unknown,
  caps: CapSettings,
  output = "",
): Cap & { isSource: boolean; isFile: boolean } {
  const kind = classifyCommand(command, output);
  const { bytes, lines, slack } = capOf(kind, caps);
  return { bytes, lines, slack, isSource: kind === "sourceCommand", isFile: kind === "fileCommand" };
}

/** This runs for each command of each request, where spreading the objects would take a third of the time. */
function commandRule(command: unknown, text: string, caps: CapSettings): Rule {
  const cap = commandCap(command, caps, text);
  const { bytes, lines, slack, isSource, isFile } = cap;
  const mayCutAnySize = text.includes(NOTICE_START);
  const isWholeFile = isFile && !mayCutAnySize && passes(text, cap);
  return { bytes, lines, slack, chars: ANY, shape: execResult, isSource, mayCutAnySize, isWholeFile };
}

function readRule(file: string, text: string, caps: CapSettings, asksForLines: boolean): Rule {
  const isFile = isDocument(file, text) && isUnpaged(text);
  const cap = capOf(isFile ? "fileRead" : "dataRead", caps, asksForLines || isSourceFile(file, text));
  return { ...ruleOf(cap, page), isWholeFile: isFile && passes(text, cap) };
}

/**
 * The gateway cuts a page's snapshot or text at DEFAULT_AI_SNAPSHOT_MAX_CHARS: 80,000 in OpenClaw 2026.3.28, and 40,000
 * in 2026.9.6. This leaves room for its markers. A longer result was not bounded.
 */
const MAX_SNAPSHOT_CHARS = 90_000;

/** `navigate` and `act` may return a snapshot too (OpenClaw 2026.9.6, docs/tools/browser/agent-tools.md). */
const isSnapshot = ({ action }: Json, text: string): boolean =>
  text.length <= MAX_SNAPSHOT_CHARS && (action === "snapshot" || action === "text" || /\[ref=\w+\]/.test(text));

function toolRule({ tool, args, result: { text } }: Answered, caps: CapSettings): Rule {
  const asks = (name: string): boolean => Number(args[name]) >= 1;
  const action = tool === "gateway" && typeof args.action === "string" ? args.action : "";
  // In Code Mode, `exec` runs a program.
  if (tool === "exec" && typeof args.code !== "string") return commandRule(args.command, text, caps);
  if (tool === "process") return ruleOf(capOf("other", caps, args.action === "log" && asks("limit")), processResult);
  if (tool === "read") return readRule(pathOf(args) ?? "", text, caps, asks("limit"));
  if (tool === "web_fetch") return ruleOf(capOf("fetch", caps, asks("maxChars")), fetchedPage);
  if (tool === "browser") return ruleOf(capOf("other", caps, asks("maxChars") || isSnapshot(args, text)));
  if (tool === "exec" && args.code.includes("browser")) return ruleOf(capOf("other", caps, isSnapshot({}, text)));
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
