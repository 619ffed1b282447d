// How many more processes and threads can be started. Every limit counts both alike (see EAGAIN in fork(2)).
import { numberField, pidsIn, readText } from "../../src/system/proc.ts";
import { sum } from "../../src/util/sum.ts";
import type { Gauge } from "../../src/watchdog/sample.ts";
import { findCgroups, limitIn } from "./linux-cgroups.ts";

type Room = Pick<Gauge, "free" | "total">;

/** Counting a user's tasks means reading every process, so it is done only once they may be this near the limit. */
const COUNT_FROM_SHARE = 0.75;

function countTasksOf(uid: number, proc: string): number {
  return sum(pidsIn(proc), (pid) => {
    const status = readText(`${proc}/${pid}/status`);
    return numberField(status, "Uid") === uid ? (numberField(status, "Threads") ?? 1) : 0;
  });
}

/** The room under RLIMIT_NPROC, which this process inherits from the gateway. Root is exempt (getrlimit(2)). */
function createUserGauge(proc: string): (onHost: number) => Room[] {
  const total = numberField(readText(`${proc}/self/limits`), "Max processes");
  const uid = numberField(readText(`${proc}/self/status`), "Uid");
  if (!total || !uid) return () => [];
  let counted: { tasks: number; forks: number } | undefined;
  return (onHost) => {
    const mayBeNear = counted || onHost > COUNT_FROM_SHARE * total;
    const forks = mayBeNear ? (numberField(readText(`${proc}/stat`), "processes") ?? Number.NaN) : 0;
    const most = counted ? Math.min(onHost, counted.tasks + forks - counted.forks) : onHost;
    if (!(most <= COUNT_FROM_SHARE * total)) counted = { tasks: countTasksOf(uid, proc), forks };
    return [{ total, free: total - (most <= COUNT_FROM_SHARE * total ? most : (counted?.tasks ?? 0)) }];
  };
}

/** Makes a function that returns the room under the tightest limit: the user's, a cgroup's or the kernel's. */
export function createTaskGauge(root: string): () => Room | undefined {
  const proc = `${root}/proc`;
  const ofUser = createUserGauge(proc);
  const ofKernel = Math.min(...["pid_max", "threads-max"].map((name) => limitIn(`${proc}/sys/kernel/${name}`)));
  const cgroups = findCgroups(root, "pids").folders.filter((folder) => readText(`${folder}/pids.max`));
  return () => {
    const onHost = Number(/\/(\d+)/.exec(readText(`${proc}/loadavg`) ?? "")?.[1] ?? Number.NaN);
    const ofCgroups = cgroups.map((folder) => {
      const total = limitIn(`${folder}/pids.max`);
      return { total, free: total - Number(readText(`${folder}/pids.current`)) };
    });
    const rooms = [{ total: ofKernel, free: ofKernel - onHost }, ...ofCgroups, ...ofUser(onHost)];
    return rooms.filter(({ free }) => Number.isFinite(free)).sort((a, b) => a.free - b.free)[0];
  };
}
