import os from "node:os";
import path from "node:path";
import { markIn } from "../../src/store/mark.ts";
import { keyOf } from "../../src/system/identity.ts";
import { parsePs, runPs } from "../../src/system/ps.ts";
import { sum } from "../../src/util/sum.ts";
import { meansSpare } from "../../src/watchdog/lineage.ts";
import { type HostProcess, NO_USAGE, SPARE_VARIABLE } from "../../src/watchdog/sample.ts";
import type { Consumption, System } from "./system.ts";

/** `ps -E` prints the environment after the arguments, with only a space between them. */
const FIRST_VARIABLE = / [A-Za-z_]\w*=/;
type MacProcess = HostProcess & Consumption & { argv: string[] };

const valuesOf = (command: string, name: string): string[] =>
  [...command.matchAll(new RegExp(` ${name}=(\\S*)`, "g"))].map((match) => match[1] ?? "");

/** In V8 a substring keeps its whole source alive, and this source holds every process's environment. */
const copy = (text: string): string => Buffer.from(text).toString();

const rowsOf = (output: string): MacProcess[] =>
  parsePs(output).map(({ command, start, ...figures }) => {
    const argv = copy(command.split(FIRST_VARIABLE, 1)[0] ?? "").split(" ");
    return {
      ...figures,
      start: copy(start),
      startedAt: Date.parse(`${start} UTC`),
      name: path.basename(argv[0] ?? "").slice(0, 32),
      argv,
      mark: markIn((name) => valuesOf(command, name).map(copy).at(-1)),
      hasSpareVariable: valuesOf(command, SPARE_VARIABLE).some(meansSpare),
    };
  });

export function createMacos(ps: (args: string[]) => string = runPs): System {
  let rows = new Map<number, MacProcess>();
  let at = 0;
  /** Processes whose arguments hold the text of a mark, as a `grep` for one would. */
  let impostors = new Set<string>();

  return {
    list(_, skipCache) {
      if (skipCache) impostors = new Set(rowsOf(ps(["-ax"])).flatMap((row) => (row.mark ? keyOf(row) : [])));
      rows = new Map(rowsOf(ps(["-E", "-ax"])).map((row) => [row.pid, row]));
      at = performance.now();
      for (const row of rows.values()) if (impostors.has(keyOf(row))) row.hasSpareVariable = true;
      return rows;
    },
    isRunning: ({ pid, start }) => rows.get(pid)?.start === start,
    argvOf: ({ pid }) => rows.get(pid)?.argv ?? [],
    usageOf(pid) {
      const row = rows.get(pid);
      const cpuMs = row?.cpuMs ?? 0;
      return row && { ...NO_USAGE, at, cpuMs, demandMs: cpuMs, rssBytes: row.rssBytes, countsMappedFiles: true };
    },
    cpuTimes() {
      const times = os.cpus().map((cpu) => cpu.times);
      const busy = sum(times, ({ user, nice, sys, irq }) => user + nice + sys + irq);
      return { busy, total: busy + sum(times, ({ idle }) => idle) };
    },
    // `os.freemem()` leaves out the cache on macOS, so a healthy Mac would always be at the redline.
    memory: () => undefined,
    tasks: () => undefined,
    threadsOf: (pid) => [pid],
    // `ps` hides the environment of Apple's own programs, which include the shells.
    hidesMarks: true,
    usageOfAll: () => rowsOf(ps(["-ax"])),
  };
}
