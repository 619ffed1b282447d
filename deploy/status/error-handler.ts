import fs from "node:fs";
import path from "node:path";
import { HANDLER_VARIABLE, handlerFrom } from "../../src/settings/environment.ts";
import { liveStarts } from "../../src/store/gateway-starts.ts";
import { handlerResult } from "../../src/store/kinds.ts";
import { codeOf } from "../../src/util/errors.ts";
import type { Check, Remark } from "./section.ts";
import { ok, warning } from "./section.ts";

const ADVICE = `Set ${HANDLER_VARIABLE} to the full path of one executable, with no arguments and no "~".`;

function whyNotExecutable(file: string): string | undefined {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile() ? undefined : "is not a file";
  } catch (error) {
    return codeOf(error) === "EACCES" ? "is not executable" : "does not exist";
  }
}

function checkHandler(handler: string, state: string): Remark {
  const folders = handler.includes(path.sep) ? [""] : (process.env.PATH ?? "").split(path.delimiter);
  const failures = folders.map((folder) => whyNotExecutable(path.join(folder, handler)));
  if (failures.every(Boolean)) return warning(`${handler} ${failures[0]}`, ADVICE);
  const last = handlerResult.read(state);
  if (last?.handler !== handler) return ok(`${handler}, not called yet`);
  const text = `${handler}, last called at ${last.time}`;
  return last.failure ? warning(`${text}, failed: ${last.failure}`) : ok(text);
}

/** A service has an environment of its own, so both the gateway's handler and this shell's are checked. */
export const checkErrorHandler: Check = ({ state, redact }) => {
  const named = [...liveStarts(state).map(({ handler }) => handler), handlerFrom(process.env)];
  const last = handlerResult.read(state);
  // If the gateway has died, only the record of the last call names its handler.
  const handlers = [...new Set(named.filter((handler) => handler !== undefined))];
  if (handlers.length === 0 && last?.failure) handlers.push(last.handler);
  const remarks = handlers.map((handler) => checkHandler(handler, state));
  return { name: "errorHandlers", title: HANDLER_VARIABLE, facts: handlers.map(redact), remarks };
};
