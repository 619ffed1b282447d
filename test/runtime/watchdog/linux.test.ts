import { expect, test } from "vitest";
import { createLinux } from "../../../runtime/watchdog/linux.ts";
import { temporaryFolder, writeFiles } from "../../support/folders.ts";

const GB = 2 ** 30;
const MARK = "LLM_STREAM_GUARD_MARK=0123456789ab:c1";
const MEMINFO = { "proc/meminfo": "MemTotal:  16777216 kB\nMemFree:  1024 kB\nMemAvailable:  12582912 kB\n" };

function processFiles(pid, { name = "sh", ppid = 1, start = 500, ticks = 0, environ = "" } = {}) {
  const fields = Object.assign(Array(50).fill(0), { 0: "R", 1: ppid, 11: ticks, 19: start });
  return {
    [`proc/${pid}/stat`]: `${pid} (${name}) ${fields.join(" ")}\n`,
    [`proc/${pid}/status`]: "VmRSS:\t 900000 kB\nRssAnon:\t 2048 kB\n",
    [`proc/${pid}/environ`]: environ,
    [`proc/${pid}/io`]: "rchar: 0\nwchar: 0\n",
  };
}

const threadFiles = (id, cpuMs, waitedMs, sleeps) => ({
  [`proc/7/task/${id}/schedstat`]: `${cpuMs * 1e6} ${waitedMs * 1e6} 9\n`,
  [`proc/7/task/${id}/status`]: `State:\tR (running)\nvoluntary_ctxt_switches:\t${sleeps}\nnonvoluntary_ctxt_switches:\t999\n`,
});

/** The usage of PID 7 before and after its files change. */
function step(before, after) {
  const root = temporaryFolder(before);
  const linux = createLinux(root);
  const measure = () => linux.list(new Set([7]), false) && linux.usageOf(7);
  const first = measure();
  writeFiles(root, after);
  return [first, measure()];
}

test("a name can't forge a parent, nor another variable a mark", () => {
  const root = temporaryFolder({
    ...processFiles(7, { name: "a) R 99 (\nb", environ: `X=${MARK}\0NOT_${MARK}\0` }),
    ...processFiles(8, { environ: `${MARK}\0LLM_STREAM_GUARD_SPARE=0\0` }),
  });
  expect([...createLinux(root).list(new Set(), false).values()]).toMatchObject([
    { pid: 7, ppid: 1, mark: undefined },
    { pid: 8, mark: { commandId: "c1" }, hasSpareVariable: false },
  ]);
});

test("a stranger is not the child of whoever gets its dead parent's PID, and its own PID's reuse is noticed", () => {
  const root = temporaryFolder(processFiles(7, { ppid: 9 }));
  const linux = createLinux(root);
  const after = (samples) => Array.from({ length: samples }, () => linux.list(new Set(), false)).at(-1);
  after(3);
  writeFiles(root, processFiles(9, { start: 900, environ: MARK }));
  expect(after(1).get(7).ppid).toBe(0);
  writeFiles(root, processFiles(7, { start: 950, environ: MARK }));
  expect(after(64).get(7).mark).toBeDefined();
});

test("wanted time adds up the running and waiting of all threads, and memory leaves out mapped files", () => {
  const [first, last] = step(
    { ...processFiles(7), ...threadFiles(7, 100, 100, 5), ...threadFiles(8, 10, 0, 0) },
    { ...processFiles(7, { ticks: 30 }), ...threadFiles(7, 300, 1500, 25), ...threadFiles(8, 110, 100, 70) },
  );
  expect([last.demandMs - first.demandMs, last.sleeps - first.sleeps, last.rssBytes]).toEqual([1800, 20, 2 ** 21]);
});

test("memory takes in what is swapped out, and its proportional share counts shared pages once", () => {
  const root = temporaryFolder({
    ...processFiles(7),
    "proc/7/status": "RssAnon:\t 2048 kB\nVmSwap:\t 1024 kB\n",
    "proc/7/smaps_rollup": "Rss: 9000 kB\nPss: 1500 kB\nPss_Anon: 512 kB\nPss_File: 476 kB\nSwapPss: 1024 kB\n",
  });
  const linux = createLinux(root);
  linux.list(new Set([7]), false);
  expect([linux.usageOf(7).rssBytes, linux.pssOf(7)]).toEqual([3 * 2 ** 20, 2 ** 21]);
});

test("a throttled thread that never slept wanted all the time", () => {
  const [first, last] = step({ ...processFiles(7), ...threadFiles(7, 100, 0, 5) }, threadFiles(7, 100, 0, 5));
  expect(last.demandMs - first.demandMs).toBeCloseTo(last.at - first.at, 6);
});

test("a sandbox with no scheduler statistics and no count of I/O gives the time got, and no I/O", () => {
  const [first, last] = step({ ...processFiles(7), "proc/self/io": "rchar: 0\n" }, processFiles(7, { ticks: 30 }));
  expect([last.demandMs - first.demandMs, last.io]).toEqual([300, undefined]);
});

test.each([
  ["the host's available memory", { "proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n" }, 25],
  [
    "a limit above its own cgroup, less the cache",
    {
      "proc/self/cgroup": "0::/slice/unit\n",
      "sys/fs/cgroup/slice/unit/memory.max": "max\n",
      "sys/fs/cgroup/slice/memory.max": `${4 * GB}\n`,
      "sys/fs/cgroup/slice/memory.current": `${4 * GB}\n`,
      "sys/fs/cgroup/slice/memory.stat": `inactive_file ${GB / 4}\nactive_file ${(3 * GB) / 4}\n`,
    },
    75,
  ],
  [
    "a version 1 container's limit",
    {
      "proc/self/cgroup": "4:memory:/docker/abc\n0::/\n",
      "sys/fs/cgroup/memory/memory.limit_in_bytes": `${2 * GB}\n`,
      "sys/fs/cgroup/memory/memory.usage_in_bytes": `${2 * GB}\n`,
      "sys/fs/cgroup/memory/memory.stat": `inactive_file 0\ntotal_inactive_file ${GB}\n`,
    },
    50,
  ],
])("memory goes by %s", (_, files, percent) => {
  expect(createLinux(temporaryFolder({ ...MEMINFO, ...files })).memory().percent).toBe(percent);
});

test.each([
  [
    "free swap counts",
    { "proc/meminfo": `${MEMINFO["proc/meminfo"]}SwapFree: 1048576 kB\n` },
    { free: 13 * GB, total: 16 * GB },
  ],
  [
    "ZFS's cache counts, above its minimum",
    { ...MEMINFO, "proc/spl/kstat/zfs/arcstats": `c_min    4    ${GB}\nl2_size  4    7\nsize     4    ${3 * GB}\n` },
    { free: 14 * GB, percent: 12.5 },
  ],
  [
    "a cgroup has only the swap that it is allowed",
    {
      "proc/meminfo": `${MEMINFO["proc/meminfo"]}SwapFree: 8388608 kB\n`,
      "proc/self/cgroup": "0::/\n",
      "sys/fs/cgroup/memory.max": `${4 * GB}\n`,
      "sys/fs/cgroup/memory.current": `${3 * GB}\n`,
      "sys/fs/cgroup/memory.swap.max": "0\n",
    },
    { free: GB, total: 4 * GB },
  ],
])("of the memory that can still be had, %s", (_, files, room) => {
  expect(createLinux(temporaryFolder(files)).memory()).toMatchObject(room);
});

const asUser = (uid) => ({
  "proc/self/limits": "Max processes             100                  100                  processes\n",
  "proc/self/status": `Uid:\t${uid}\t${uid}\n`,
  "proc/7/status": "Uid:\t1000\t1000\nThreads:\t90\n",
  "proc/8/status": "Uid:\t33\t33\nThreads:\t400\n",
});

test.each([
  ["the user's limit, against that user's threads", asUser(1000), { free: 10, total: 100 }],
  ["the kernel's for root", asUser(0), { free: 32_268, total: 32_768 }],
  [
    "a cgroup's",
    {
      "proc/self/cgroup": "0::/unit\n",
      "sys/fs/cgroup/unit/pids.max": "50\n",
      "sys/fs/cgroup/unit/pids.current": "45\n",
    },
    { free: 5, total: 50 },
  ],
])("the room for processes goes by %s", (_, files, room) => {
  const host = {
    "proc/loadavg": "0.1 0.1 0.1 1/500 9\n",
    "proc/sys/kernel/pid_max": "32768\n",
    "proc/stat": "processes 9\n",
  };
  expect(createLinux(temporaryFolder({ ...host, ...files })).tasks()).toEqual(room);
});
