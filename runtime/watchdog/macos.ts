import os from "node:os";
import path from "node:path";
import { markIn } from "../../src/store/mark.ts";
import { keyOf } from "../../src/system/identity.ts";
import { parsePs, runPs } from "../../src/system/ps.ts";
import { sum } from "../../src/util/sum.ts";
import { meansSpare } from "../../src/watchdog/lineage.ts";
import type { Listed } from "../../src/watchdog/sample.ts";
import { SPARE_VARIABLE } from "../../src/watchdog/sample.ts";
import type { Consumption, System } from "./system.ts";

/** `-E` puts the environment after the arguments, with only a space between them. */
const FIRST_VARIABLE = / [A-Za-z_]\w*=/;
type MacProcess = Listed & Consumption & { argv: string[] };

const valuesOf = (command: string, name: string): string[] =>
  [...command.matchAll(new RegExp(` ${name}=(\\S*)`, "g"))].map((match) => match[1] ?? "");

/** A piece of a string keeps all of it alive, and this one holds every process's environment. */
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
      asksSpare: valuesOf(command, SPARE_VARIABLE).some(meansSpare),
    };
  });

export function createMacos(ps: (args: string[]) => string = runPs): System {
  let rows = new Map<number, MacProcess>();
  let at = 0;
  /** Processes whose arguments hold the text of a mark, as a `grep` for one would. */
  let impostors = new Set<string>();

  return {
    list(_, afresh) {
      if (afresh) impostors = new Set(rowsOf(ps(["-ax"])).flatMap((row) => (row.mark ? keyOf(row) : [])));
      rows = new Map(rowsOf(ps(["-E", "-ax"])).map((row) => [row.pid, row]));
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
      return {
        at,
        ranMs,
        wantedMs: ranMs,
        systemMs: 0,
        childMs: 0,
        naps: 0,
        threads: 1,
        rssBytes,
        countsMappedFiles: true,
      };
    },
    cpuTimes() {
      const times = os.cpus().map((cpu) => cpu.times);
      const busy = sum(times, ({ user, nice, sys, irq }) => user + nice + sys + irq);
      return { busy, total: busy + sum(times, ({ idle }) => idle) };
    },
    // `os.freemem()` leaves out the cache here, so a healthy Mac would always be at the redline.
    memory: () => undefined,
    tasks: () => undefined,
    threadsOf: (pid) => [pid],
    // Those of Apple's own programs, which the shells are.
    hidesMarks: true,
    census: () => rowsOf(ps(["-ax"])),
  };
}
