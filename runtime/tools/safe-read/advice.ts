// The commands that a reader is told to run next. They must work when pasted into a shell.
import path from "node:path";
import { count, printable, shellWord } from "../../../src/util/printable.ts";
import { type Range, rangeOptions } from "./range.ts";
import type { ReadRequest } from "./request.ts";

/** A longer command, as when the shell has expanded a glob, is described instead of repeated. */
const MAX_REPEATED_BYTES = 300;

/** How to start this program again: by its name where PATH finds it, and else by its path. */
export function ownCommand(script: string, searchPath = ""): string {
  const isOnPath = searchPath
    .split(path.delimiter)
    .some((folder) => folder && path.resolve(folder) === path.dirname(script));
  return shellWord(isOnPath ? path.basename(script) : script);
}

function fileWord(name: string): string {
  const file = name.startsWith("-") ? `./${name}` : name;
  if (printable(file) === file) return shellWord(file);
  // Only $'...' can spell a control character on one line.
  const escaped = (character: string): string => Buffer.from(character).toString("hex").replace(/../g, "\\x$&");
  return `$'${file.replace(/[^\w ./-]/gu, escaped)}'`;
}

export const commandToRead = (self: string, name: string, range: Range, { numbered }: ReadRequest): string =>
  [self, ...rangeOptions(range), ...(numbered ? [] : ["--no-numbers"]), fileWord(name)].join(" ");

/** The notice about the `left` files that follow the first `done`. */
export function moreFiles(self: string, done: number, left: number, request: ReadRequest): string {
  const command = [
    `${self} --skip ${done}`,
    ...rangeOptions(request.range),
    ...(request.numbered ? [] : ["--no-numbers"]),
    ...(request.respectIgnore ? [] : ["--no-ignore"]),
    ...request.names.map(fileWord),
  ].join(" ");
  const isShort = Buffer.byteLength(command) <= Math.min(MAX_REPEATED_BYTES, request.budget.bytes / 4);
  const advice = isShort ? `Continue with: ${command}` : `Run the same command with --skip ${done}`;
  return `[LLM Stream Guard: ${count(left, "more file")} not shown] ${advice}\n`;
}
