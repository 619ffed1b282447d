// Reads Linux's /proc. `folder` is a process's own folder, such as /proc/1.
import fs from "node:fs";
import path from "node:path";
import { orNothing } from "../util/errors.ts";

/** /proc counts CPU time in USER_HZ, which is 100 a second whatever the kernel's own tick (proc_stat(5)). */
export const MS_PER_TICK = 10;
/** The bits of SIGHUP (1) and SIGQUIT (3) in a signal mask. */
const HUP_OR_QUIT = 0b101;
/** The kernel cuts a process's name to this length (proc_pid_comm(5)). */
const MAX_NAME_CHARS = 15;

export const readText = (file: string): string | undefined => orNothing(() => fs.readFileSync(file, "utf8"));

export const listFolder = (folder: string): string[] => orNothing(() => fs.readdirSync(folder)) ?? [];

/** The number on the line that starts with `name`, as in `MemTotal:  812 kB` or `inactive_file 4096`. */
export function numberField(text: string | undefined, name: string): number | undefined {
  const digits = text && new RegExp(`^${name}:?\\s+(\\d+)`, "m").exec(text)?.[1];
  return digits ? Number(digits) : undefined;
}

export interface Stat {
  name: string;
  state: string;
  ppid: number;
  group: number;
  session: number;
  threads: number;
  /** It ignores HUP or QUIT, as `nohup` and a shell's `&` make it. */
  ignoresHangUp: boolean;
  /** CPU time of the children that it has waited for. */
  childCpuMs: number;
  cpuMs: number;
  systemMs: number;
  startTicks: number;
  /** Changes when the process runs another program, and so has another environment. */
  image: string;
}

/** Returns nothing for a process that has exited, even if it is still a zombie. */
export function readStat(folder: string): Stat | undefined {
  const text = readText(`${folder}/stat`);
  if (!text) return undefined;
  // The name may hold spaces and brackets. proc_pid_stat(5) numbers the fields from 1, and the state is the third.
  const nameEnd = text.lastIndexOf(")");
  const title = text.slice(text.indexOf("(") + 1, nameEnd);
  // Node 24 names its main thread "MainThread", which tells a reader nothing.
  const program = title.endsWith("MainThread") && orNothing(() => fs.readlinkSync(`${folder}/exe`));
  const name = program ? path.basename(program).slice(0, MAX_NAME_CHARS) : title;
  const fields = text.slice(nameEnd + 2).split(" ");
  const field = (number: number): number => Number(fields[number - 3]);
  const state = fields[0] ?? "";
  if (state === "Z" || state === "X") return undefined;
  return {
    name,
    state,
    ppid: field(4),
    group: field(5),
    session: field(6),
    threads: field(20),
    ignoresHangUp: (field(33) & HUP_OR_QUIT) !== 0,
    childCpuMs: (field(16) + field(17)) * MS_PER_TICK,
    cpuMs: (field(14) + field(15)) * MS_PER_TICK,
    systemMs: field(15) * MS_PER_TICK,
    startTicks: field(22),
    image: [name, field(50), field(51)].join(),
  };
}

export const pidsIn = (proc: string): number[] => fs.readdirSync(proc).map(Number).filter(Number.isInteger);

export const readArgv = (folder: string): string[] =>
  readText(`${folder}/cmdline`)?.replace(/\0+$/, "").split("\0") ?? [];

export const readEnvironment = (folder: string): Buffer | undefined =>
  orNothing(() => fs.readFileSync(`${folder}/environ`));

/** Makes a function that gives a process's start as a token that no later owner of its PID has, even after a reboot. */
export function startTokens(proc: string): (stat: Stat) => string {
  const boot = readText(`${proc}/sys/kernel/random/boot_id`)?.trim();
  return ({ startTicks }) => `${boot}:${startTicks}`;
}

/** Decodes only the value, so that the rest of the environment, with its secrets, never becomes a string. */
export function variableIn(environment: Buffer | undefined, name: string): string | undefined {
  if (!environment) return undefined;
  for (let at = environment.indexOf(`${name}=`); at >= 0; at = environment.indexOf(`${name}=`, at + 1)) {
    if (at > 0 && environment[at - 1] !== 0) continue;
    const end = environment.indexOf(0, at);
    return environment.toString("utf8", at + name.length + 1, end < 0 ? undefined : end);
  }
  return undefined;
}
