// Recognises shells and programs that only produce or copy bytes. Neither kind computes for long in healthy work.
import path from "node:path";
import type { AgentProcess, Io } from "./sample.ts";

const SHELL = /^-?(?:(?:ba|da|a|z|k|mk|fi|c|tc)?sh)$/;
const MAKES_TEXT = /^(?:yes|seq)$/;
const COPIES = /^(?:cat|dd|pv|head|tail|tr|tee|wc|od|xxd|hexdump|base64|(?:md5|sha\d+|b2|ck)sum)$/;

/** The kernel names a script's process after the script, but argv[0] is still the interpreter (execve(2)). */
const programOf = ({ argv, name }: AgentProcess): string => path.basename(argv[0] ?? name);

export const isShell = (process: AgentProcess): boolean => SHELL.test(programOf(process));

/** Whether the program only produces or copies bytes, as `yes` and `cat` do. */
export const isByteCopier = (process: AgentProcess): boolean =>
  [MAKES_TEXT, COPIES].some((names) => names.test(programOf(process)));

/** Whether it sends an endless stream to /dev/null, as `yes >/dev/null` does. */
export const copiesToNull = (process: AgentProcess, io: Io): boolean =>
  Boolean(io.stdoutIsNull && (MAKES_TEXT.test(programOf(process)) || (io.hasEndlessDevice && isByteCopier(process))));

const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs;

/** Whether a command line puts something in the background. */
export const hasBackgroundJob = (line: string): boolean =>
  /(?<![&<>|])&(?![&>])|\b(?:nohup|setsid|disown)\b/.test(line.replace(QUOTED, ""));

export const hasLoop = (line: string): boolean =>
  /(?:^|[;&|({\n])\s*(?:while|until|for)\b/.test(line.replace(QUOTED, ""));

/** Python buffers what it prints to a pipe (see sys.stdout in its docs), which would hide a job's progress. */
export const UNBUFFERED = { PYTHONUNBUFFERED: "1" };
