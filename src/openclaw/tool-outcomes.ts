// What a tool call did, as far as OpenClaw, Codex or Claude itself says so. The words of a command's own output, or
// of another server's tool, are never read. The shapes are those of OpenClaw 2026.9.6, Codex 0.154 and Claude Code 2.1.
import { isObject, type Json, listOf, tryParse } from "../json/json.ts";
import { anyOf } from "../util/patterns.ts";
import { toolOf } from "./calls.ts";
import { QUOTED_STRING } from "./instructions.ts";
import { unwrapUntrusted } from "./untrusted.ts";

export interface CallOutcome {
  /** The arguments and the result, without what the gateway or the model makes up anew for each call. */
  args: Json;
  text: string;
  hasFailed: boolean;
  /** The call lets time pass on purpose. */
  sleeps: boolean;
  /** The result says that a job, a subagent or a cell has not finished. */
  isRunning: boolean;
  /** A file was changed, or a message was delivered to a chat. */
  effect?: "edit" | "send";
}

/** Most protocols have no flag for a failure, and OpenClaw doesn't flag a command that exits badly. */
const FAILURE = anyOf([
  // `exec` and `process`, in src/agents/bash-tools.*.ts.
  /\(Command exited with code -?[1-9]\d*\)$/,
  /(?:^|\n\n)(?:Command (?:timed out|aborted|not found|not executable)|Process exited with (?:code -?[1-9]|signal))/,
  /^No (?:active )?session found for /,
  // `buildToolExecutionErrorResult`, and the agent loop's answers to a call that it can't run.
  /^\{\s*"status": ?"error",\s*"tool":/,
  /^(?:Tool \S+ not found|Validation failed for tool ")/,
  // Codex, and then Claude.
  /^(?:apply_patch verification failed|failed to parse function arguments|unsupported call:)/,
  /^(?:<tool_use_error>|Exit code:? [1-9])/,
]);
/** A cell's result is JSON, and holds what its commands returned (docs/tools/code-mode/tool-surface.md). */
const CELL_FAILURE = /^\{"status":"failed"|"exitCode":-?[1-9]|\(Command exited with code -?[1-9]\d*\)"/;

const COMMAND_RUNNING = /(?:^|\n\n)Command still running \(session /;
/** By tool. `cell` stands for Code Mode's `exec` and `wait`, and `taskoutput` is Claude's. */
const RUNNING = new Map([
  ["exec", COMMAND_RUNNING],
  ["process", /Process still running\.$|^\(no output yet\)|session may be waiting for input|^\S+ running /m],
  ["cell", /^\{"status":"waiting"|"status":"running","sessionId"/],
  ["subagents", /"status": ?"(?:running|queued)"/],
  ["agents_wait", /"pending": ?\[\s*"/],
  ["taskoutput", /<status>running<\/status>/],
]);

/** In a shell, in PowerShell, or in a program. */
const SLEEP = /\bsleep +(?:-\w+ )?["']?[\d$.]|\b(?:sleep|setTimeout|waitForTimeout) ?\(/i;

/** OpenClaw's and Claude's tools, and Codex's item. */
const EDIT_TOOLS = new Set(["edit", "write", "apply_patch", "multiedit", "notebookedit", "filechange"]);
/** The actions of `message` that put something new in a chat (`SEND_LIKE_MESSAGE_ACTIONS`). */
const SEND_ACTION = /^(?:send\w*|broadcast|reply|thread-reply|upload-file|sticker|poll)$/;

const VOLATILE = anyOf(
  [
    // `wrapExternalContent` gives each pair of markers a random id.
    / id=\\*"[\da-f]{16}\\*"(?=>>>)/,
    // The gateway's own warning of a loop counts the repeats, and the guard's notices name a new process or file.
    /\[(?:System note: Tool-loop|LLM Stream Guard)[^\]\n]{0,2000}\]/,
    /(?<=\[TRUNCATED \d{1,12} bytes), [^\]\n]{0,2000}/,
  ],
  "g",
);
/** Each look adds to the usage that these tools show, and each `sessions_send` has a new `runId`. */
const SESSION_TOOLS = new Set(["session_status", "sessions_list", "sessions_send", "subagents"]);
const OWN_ECHO = anyOf(
  [
    /\b(?:Tokens|Cache|Cost|Context|Usage|Session): [^\n\\]*/,
    /"(?:\w+Tokens|estimatedCostUsd|stateVersion|runId)": ?[^,}\n]*/,
  ],
  "g",
);

/** An escaped backtick begins no template, or each one in an unclosed template would start another search. */
const STRING_LITERAL = anyOf([QUOTED_STRING, /(?<!\\)`(?:[^`\\$]|\\.)*`/], "g");
/** These only print a cell's result (docs/tools/code-mode/output.md). */
const PRINTERS = new Set(["text", "json", "console.log", "JSON.stringify"]);

/** The functions that a cell calls. Each of the gateway's tools is one, under its own name. */
const functionsIn = (code: string): string[] =>
  (code.replace(STRING_LITERAL, '""').match(/(?<![\w.])[\w.]+(?=\()/g) ?? []).filter((name) => !PRINTERS.has(name));

/** Tool Search's envelope has the result's text, and then the same again as data. */
function outOfEnvelope(text: string): string {
  const parts = listOf(tryParse(unwrapUntrusted(text)?.[1] ?? text)?.result?.content);
  return parts.length > 0 ? parts.map((part) => part?.text ?? JSON.stringify(part)).join("\n") : text;
}

/** A cell's result without its `telemetry`, whose counts rise with each cell. Undefined if it is no cell's. */
function cellResult(text: string): string | undefined {
  const result = text.includes('"telemetry"') && tryParse(unwrapUntrusted(text)?.[1] ?? text);
  return result?.telemetry ? JSON.stringify({ ...result, telemetry: undefined }) : undefined;
}

/** Beside a command or a cell's code, these only tell a person what it is for. Elsewhere they may be what is made. */
function withoutCaptions(args: Json): Json {
  const { title: _title, description: _description, explanation: _explanation, ...rest } = args;
  return rest;
}

/** Some protocols have a call's arguments as an object, and others as JSON text. */
export const parseArguments = (given: Json): Json =>
  typeof given === "string" ? (tryParse(given) ?? given) : (given ?? {});

export function outcomeOf(name: string, given: Json, result: string, isError: boolean): CallOutcome {
  const parsed = parseArguments(given);
  // Claude reaches the gateway's tools through MCP.
  const { tool, args, isDeferred } = toolOf(name.replace(/^mcp__openclaw__/, ""), parsed);
  const script = args.command ?? args.cmd ?? args.code;
  const stable = (isDeferred ? outOfEnvelope(result) : result).replace(VOLATILE, "").trim();
  const cell = tool === "exec" || tool === "wait" ? cellResult(stable) : undefined;
  const tools = cell ? functionsIn(String(script ?? "")) : [tool];
  const text = cell ?? stable;

  const hasFailed = isError || (cell ? CELL_FAILURE : FAILURE).test(text);
  // A cell that calls anything else may compute another message each time.
  const action = cell ? /\baction["']?: *["'`]([\w-]+)/.exec(script)?.[1] : args.action;
  const isSend = tools.join() === "conversations_send" || (tools.join() === "message" && SEND_ACTION.test(action));
  const isEdit = tools.some((used) => EDIT_TOOLS.has(used));
  const effect = hasFailed ? undefined : isSend ? "send" : isEdit ? "edit" : undefined;
  return {
    args: script !== undefined && isObject(parsed) ? withoutCaptions(parsed) : parsed,
    // Each channel has its own form of receipt, and none holds any news.
    text: effect === "send" ? "" : tools.some((used) => SESSION_TOOLS.has(used)) ? text.replace(OWN_ECHO, "") : text,
    hasFailed,
    sleeps: tool === "sleep" || (args.request?.kind ?? args.kind) === "wait" || SLEEP.test(String(script ?? "")),
    isRunning: !hasFailed && RUNNING.get(cell ? "cell" : tool)?.test(text) === true,
    effect,
  };
}
