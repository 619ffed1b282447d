// One `ps` call a sample. It shows neither I/O nor time spent waiting for a CPU.
import { execFileSync } from "node:child_process";
import os from "node:os";
import path from "node:path";
import { MARK_VARIABLE, parseMark } from "../../src/store/mark.ts";
import { meansSpare } from "../../src/watchdog/lineage.ts";
import { keyOf, type Listed, MB, SPARE_VARIABLE } from "../../src/watchdog/sample.ts";
import type { Consumption, System } from "./system.ts";

const COLUMNS = ["-axww", "-o", "pid=,ppid=,state=,rss=,time=,lstart=,command="];
const ROW = /^ *(\d+) +(\d+) +(\S+) +(\d+) +([\d:.]+) +(\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}) +(.*)$/gm;
/** `-E` puts the environment after the arguments, with only a space between them. */
const FIRST_VARIABLE = / [A-Za-z_]\w*=/;
/** A thousand processes with large environments come to a few megabytes. */
const MAX_OUTPUT_BYTES = 64 * MB;
const TIMEOUT_MS = 10_000;

type Row = Listed & Consumption & { argv: string[] };

const runPs = (args: string[]): string =>
  execFileSync("/bin/ps", args, {
    env: { LC_ALL: "C", TZ: "UTC" },
    encoding: "utf8",
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
  });

const valuesOf = (command: string, name: string): string[] =>
  [...command.matchAll(new RegExp(` ${name}=(\\S*)`, "g"))].map((match) => match[1] ?? "");

/** A piece of a string keeps all of it alive, and this one holds every process's environment. */
const copy = (text: string): string => Buffer.from(text).toString();

function parseRows(output: string): Row[] {
  return [...output.matchAll(ROW)].flatMap(([, pid, ppid, state, rssKb, time = "", start = "", command = ""]) => {
    if (state?.startsWith("Z")) return [];
    const argv = copy(command.split(FIRST_VARIABLE, 1)[0] ?? "").split(" ");
    const mark = valuesOf(command, MARK_VARIABLE).at(-1);
    return {
      pid: Number(pid),
      ppid: Number(ppid),
      start: copy(start),
      name: path.basename(argv[0] ?? "").slice(0, 32),
      argv,
      mark: parseMark(mark && copy(mark)),
      asksSpare: valuesOf(command, SPARE_VARIABLE).some(meansSpare),
      ranMs: 1000 * time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0),
      rssBytes: Number(rssKb) * 1024,
    };
  });
}

export function createMacos(ps: (args: string[]) => string = runPs): System {
  let rows = new Map<number, Row>();
  let at = 0;
  /** Processes whose arguments hold the text of a mark, as a `grep` for one would. */
  let impostors = new Set<string>();

  return {
    list(_, afresh) {
      if (afresh) impostors = new Set(parseRows(ps(COLUMNS)).flatMap((row) => (row.mark ? keyOf(row) : [])));
      rows = new Map(parseRows(ps(["-E", ...COLUMNS])).map((row) => [row.pid, row]));
      at = performance.now();
      for (const row of rows.values()) if (impostors.has(keyOf(row))) row.asksSpare = true;
      return rows;
    },
    isRunning: ({ pid, start }) => rows.get(pid)?.start === start,
    argvOf: ({ pid }) => rows.get(pid)?.argv ?? [],
    usageOf(pid) {
      const row = rows.get(pid);
      if (!row) return undefined;
      const { ranMs, rssBytes } = row;
      return { at, ranMs, wantedMs: ranMs, systemMs: 0, naps: 0, rssBytes, countsMappedFiles: true };
    },
    cpuTimes() {
      const times = os.cpus().map((cpu) => cpu.times);
      const busy = times.reduce((sum, { user, nice, sys, irq }) => sum + user + nice + sys + irq, 0);
      return { busy, total: times.reduce((sum, { idle }) => sum + idle, busy) };
    },
    // `os.freemem()` leaves out the cache here, so a healthy Mac would always be at the redline.
    memoryPercent: () => undefined,
    census: () => parseRows(ps(COLUMNS)),
  };
}
