// Programs that never compute for long by themselves.

import path from "node:path";
import type { AgentProcess, Io } from "./sample.ts";

const SHELL = /^-?(?:(?:ba|da|a|z|k|mk|fi|c|tc)?sh)$/;
const MAKES_TEXT = /^(?:yes|seq)$/;
const COPIES = /^(?:cat|dd|pv|head|tail|tr|tee|wc|od|xxd|hexdump|base64|(?:md5|sha\d+|b2|ck)sum)$/;

/** A script's process is named after the script, but its first argument is still the interpreter. */
const programOf = ({ argv, name }: AgentProcess): string => path.basename(argv[0] ?? name);

export const isShell = (process: AgentProcess): boolean => SHELL.test(programOf(process));

/** It only makes bytes, or hands them on. */
export const isPump = (process: AgentProcess): boolean =>
  [MAKES_TEXT, COPIES].some((names) => names.test(programOf(process)));

/** A pump that leads from nothing to nowhere, as `yes >/dev/null` does. */
export const pumpsInVain = (process: AgentProcess, io: Io): boolean =>
  io.discards && (MAKES_TEXT.test(programOf(process)) || (io.holdsEndless && isPump(process)));

const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs;

/** Whether a command line puts something in the background. */
export const hasBackgroundJob = (line: string): boolean =>
  /(?<![&<>|])&(?![&>])|\b(?:nohup|setsid|disown)\b/.test(line.replace(QUOTED, ""));

export const hasLoop = (line: string): boolean =>
  /(?:^|[;&|({\n])\s*(?:while|until|for)\b/.test(line.replace(QUOTED, ""));

/** Python holds back what it prints to a pipe, so its progress would go unseen, and be lost in a kill. */
export const UNBUFFERED = { PYTHONUNBUFFERED: "1" };
