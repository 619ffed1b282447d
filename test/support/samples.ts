import { defaultSettings } from "../../src/settings/schema.ts";
import { MB } from "../../src/watchdog/sample.ts";

export const RULES = defaultSettings().watchdog;
const COUNTS = { readBytes: 0, writtenBytes: 0, writes: 0, diskBytes: 0, diskWrittenBytes: 0 };
export const NO_IO = { ...COUNTS, sockets: [], readsFrom: [], writesTo: [], reading: "", writing: [] };

/** A reading every 2 s of a silent spinner, but for what `change(seconds)` returns. */
export function readings(seconds, change = () => ({})) {
  return Array.from({ length: seconds / 2 + 1 }, (_, i) => {
    const { cpu = 1, got = cpu, mb = 10, io = {}, ...rest } = change(2 * i);
    const at = 2000 * i;
    const usage = {
      at,
      demandMs: at * cpu,
      cpuMs: at * got,
      systemMs: 0,
      childCpuMs: 0,
      sleeps: 0,
      threads: 1,
      rssBytes: mb * MB,
    };
    return { ...usage, io: io === null ? undefined : { ...NO_IO, ...io }, ...rest };
  });
}

export const agent = (pid, ppid = 1, more = {}) => ({
  pid,
  ppid,
  start: "s",
  name: "job",
  argv: [`job${pid}`],
  commandId: "c",
  ...more,
});
