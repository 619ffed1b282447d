// Finds a state folder's running gateways without the guard's help, since an unguarded one keeps no record.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { orNothing } from "../errors.ts";
import { tryParse } from "../json.ts";
import { startOf } from "../system/identity.ts";
import type { RunningProcess } from "../system/table.ts";
import { runningProcesses } from "../system/table.ts";
import { readCommandLine } from "./command-line.ts";
import { gatewayConfigFile } from "./config.ts";
import { ENTRY_POINTS, namesEntry } from "./entry.ts";
import { findState } from "./paths.ts";

/** A gateway holds a lock that names its config: in STATE on current releases, else in the temporary folder. */
function lockHolders(state: string): number[] {
  const name = process.getuid ? `openclaw-${process.getuid()}` : "openclaw";
  const config = gatewayConfigFile(state, process.env);
  const own = path.join(state, "tmp", name);
  return [own, path.join(os.tmpdir(), name)].flatMap((folder) =>
    (orNothing(() => fs.readdirSync(folder)) ?? [])
      .filter((file) => /^gateway\..*\.lock$/.test(file))
      .map((file) => orNothing(() => tryParse(fs.readFileSync(path.join(folder, file), "utf8"))))
      .filter(
        (lock) => lock && (folder === own || lock.configPath === config) && (lock.role ?? "gateway") === "gateway",
      )
      .filter(({ pid, startTime }) => {
        const start = Number.isInteger(pid) && startOf(pid);
        return start && (process.platform !== "linux" || startTime === undefined || start.endsWith(`:${startTime}`));
      })
      .map(({ pid }) => pid),
  );
}

/** One that is still starting has no lock yet, but still has its command line. */
function isStarting({ pid, argv, environment }: RunningProcess, state: string, app: string): boolean {
  const [program = "", ...words] = argv();
  const cwd = /^(node|bun)/.test(path.basename(program)) && orNothing(() => fs.readlinkSync(`/proc/${pid}/cwd`));
  const files = cwd ? words.map((word) => (word.startsWith("-") ? "" : path.resolve(cwd, word))) : [];
  const at = files.findIndex(namesEntry);
  const { runsGateway, profile } = readCommandLine(words.slice(at + 1));
  if (at < 0 || !runsGateway) return false;
  const isOurs = orNothing(() => {
    const entry = fs.realpathSync(files[at] ?? "");
    const pairs = environment()?.toString().split("\0");
    const env = pairs && Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s)));
    return ENTRY_POINTS.some((name) => path.join(app, name) === entry) && findState(env, profile) === state;
  });
  return isOurs === true;
}

export function unguardedGateways(state: string, app: string | undefined, guarded: number[]): number[] {
  const all = runningProcesses();
  const starting = all.filter((each) => app && isStarting(each, state, app)).map(({ pid }) => pid);
  const gateways = new Set([...guarded, ...lockHolders(state), ...starting]);
  // A launcher that respawned itself has the gateway's command line.
  const launchers = all.filter(({ pid }) => gateways.has(pid)).map(({ ppid }) => ppid);
  return [...gateways].filter((pid) => !guarded.includes(pid) && !launchers.includes(pid));
}
