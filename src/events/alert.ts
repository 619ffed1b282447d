// The owner's alert command.
import type { ChildProcess } from "node:child_process";
import { HANDLER_VARIABLE } from "../settings/environment.ts";
import type { Settings } from "../settings/schema.ts";
import { withoutMarks } from "../store/mark.ts";
import { printable, printableJson } from "../util/printable.ts";
import { type AuditEntry, adviceOf, sentenceOf } from "./events.ts";

const adviceText = (entry: AuditEntry): string =>
  (adviceOf(entry) ?? []).map(({ to, command }) => printable(` To ${to}: llm-stream-guard ${command}`)).join(".");

/** The command's last argument. The text starts with the guard's name, so no program takes it for an option. */
export const alertOf = (entry: AuditEntry, format: Settings["alert"]["format"]): string =>
  format === "text"
    ? `LLM Stream Guard, event ${entry.id}: ${sentenceOf(entry)}${adviceText(entry)}`
    : printableJson(entry);

/** Leaves out the error handler, which would report a failing `openclaw message send` as a crash. */
export function alertEnvironment(): NodeJS.ProcessEnv {
  const { [HANDLER_VARIABLE]: _, ...env } = withoutMarks(process.env);
  return env;
}

export const NOT_STARTED = "could not be started";

/** Resolves when the command ends: to a description of its failure, or to `undefined` if it succeeded. */
export const failureOf = (child: ChildProcess): Promise<string | undefined> =>
  new Promise((resolve) => {
    child.on("error", () => resolve(NOT_STARTED));
    child.on("exit", (code, signal) => resolve(code === 0 ? undefined : `ended with ${signal ?? `status ${code}`}`));
  });
