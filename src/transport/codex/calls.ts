// Collects the tool calls of one of Codex's steps. The shapes are `ThreadItem` and `ResponseItem` in the app server's
// schema (Codex 0.154.0).
import path from "node:path";
import { type Json, listOf } from "../../json/json.ts";
import type { ToolCall, ToolResult } from "../../turn/message.ts";
import { resultText, showsImage } from "../harness/results.ts";

/** The names by which the model knows these kinds of item. */
const TOOL_NAMES: Record<string, string | undefined> = { commandExecution: "exec_command", fileChange: "apply_patch" };
/** Codex reports a command with the shell that it put around it. */
const SHELL_WRAPPER = /^\S*sh -l?c (['"]?)(.*)\1$/s;
/** These tools wait for a command that is still running, and have no item although they work. */
const WAITING_TOOL = /^(write_stdin|wait)$/;

type AnsweredCall = { call: ToolCall; result: ToolResult };

/** A call's item says what was asked, or is one of the two kinds that only take time. */
export const isCallItem = (item: Json): boolean =>
  Boolean(item?.arguments ?? item?.command ?? item?.changes ?? item?.query ?? item?.path) ||
  /^(sleep|collabAgentToolCall)$/.test(item?.type);

export const isRawCall = (item: Json): boolean => /^(function|custom_tool)_call$/.test(item?.type);

export class StepCalls {
  private items: AnsweredCall[] = [];
  /** What the model sent and got back, by call id. Codex tells it only for a thread that this process has started. */
  private readonly raw = new Map<string, AnsweredCall>();

  /** Paths are given from `workspace`, since an ending quotes them to the person. */
  constructor(private readonly workspace = "/") {}

  addItem(item: Json): void {
    const { id, type, tool = TOOL_NAMES[type] ?? type, status, success, durationMs } = item;
    const text = resultText(
      item.aggregatedOutput ?? item.contentItems ?? item.result ?? item.error ?? item.agentsStates,
    );
    const isError = success === false || /^(failed|declined)$/.test(status);
    const hasImage = showsImage([item, ...listOf(item.contentItems ?? item.result?.content)]);
    const result = { id, text, isError, hasImage, durationMs };
    this.items.push({ call: { id, name: tool, args: item.arguments ?? this.argumentsOf(item) }, result });
  }

  addRawItem(item: Json): void {
    const { call_id: id, name, input, output } = item ?? {};
    if (isRawCall(item) && !WAITING_TOOL.test(name)) {
      // A patch that applies has an item, which is then used instead.
      const result = { id, text: "", isError: name === "apply_patch" };
      this.raw.set(id, { call: { id, name, args: item.arguments ?? { input } }, result });
    }
    const answered = output !== undefined && this.raw.get(id);
    if (answered) Object.assign(answered.result, { text: resultText(output), hasImage: showsImage(output) });
  }

  /** A call that fails before it runs has no item. Where there are items they count, since raw results hold timings. */
  take(): { calls: ToolCall[]; results: ToolResult[] } {
    const all = this.items.length > 0 ? this.items : [...this.raw.values()];
    this.items = [];
    this.raw.clear();
    return { calls: all.map(({ call }) => call), results: all.map(({ result }) => result) };
  }

  private argumentsOf({ command, cwd, changes, query, path: file, prompt }: Json): Json {
    const relative = (absolute: unknown): string | undefined =>
      typeof absolute === "string" ? path.relative(this.workspace, absolute) || undefined : undefined;
    const fields = {
      command: SHELL_WRAPPER.exec(command)?.[2] ?? command,
      workdir: relative(cwd),
      changes: changes && listOf(changes).map((change) => ({ ...change, path: relative(change?.path) })),
      path: relative(file),
      query,
      prompt,
    };
    return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== null));
  }
}
