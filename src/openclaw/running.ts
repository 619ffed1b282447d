// Finds a state folder's running gateways without the guard's help, since an unguarded one keeps no record.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { tryParse } from "../json/json.ts";
import { startOf } from "../system/identity.ts";
import { readText } from "../system/proc.ts";
import type { RunningProcess } from "../system/table.ts";
import { runningProcesses } from "../system/table.ts";
import { orNothing } from "../util/errors.ts";
import { readCommandLine } from "./command-line.ts";
import { gatewayConfigFile } from "./config.ts";
import { installAbove, namesEntry } from "./entry.ts";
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

function environmentOf({ environment }: RunningProcess): NodeJS.ProcessEnv | undefined {
  const pairs = environment()?.toString().split("\0");
  return pairs && Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s)));
}

/** A gateway has its command line until it takes a title, and so does one that is too early to have a lock. */
function installInCommandLine(candidate: RunningProcess, state: string): string | undefined {
  const [program = "", ...words] = candidate.argv();
  const isNode = /^(node|bun)/.test(path.basename(program));
  const cwd = isNode && orNothing(() => fs.readlinkSync(`/proc/${candidate.pid}/cwd`));
  const files = cwd ? words.map((word) => (word.startsWith("-") ? "" : path.resolve(cwd, word))) : [];
  const at = files.findIndex(namesEntry);
  const { runsGateway, profile } = readCommandLine(words.slice(at + 1));
  if (at < 0 || !runsGateway) return undefined;
  return orNothing(() => {
    const env = environmentOf(candidate);
    return env && findState(env, profile) === state ? installAbove(fs.realpathSync(files[at] ?? "")) : undefined;
  });
}

/** After that, there are the command that a shell started it by, and the native addons that it has loaded. */
function installInTraces(gateway: RunningProcess): string | undefined {
  const addons = readText(`/proc/${gateway.pid}/maps`)?.match(/\/.*\.node$/gm) ?? [];
  const command = environmentOf(gateway)?._ ?? "";
  const files = [...new Set(addons), ...(path.isAbsolute(command) && namesEntry(command) ? [command] : [])];
  return files.map((file) => orNothing(() => installAbove(fs.realpathSync(file)))).find(Boolean);
}

export interface UnguardedGateway {
  pid: number;
  /** Its install, where the system shows that. */
  app?: string;
}

export function unguardedGateways(state: string, guarded: number[]): UnguardedGateway[] {
  const all = runningProcesses();
  const holders = lockHolders(state);
  const gateways = all.flatMap((each) => {
    const app = installInCommandLine(each, state);
    const { pid, ppid } = each;
    if (!app && !holders.includes(pid) && !guarded.includes(pid)) return [];
    return [{ pid, ppid, app: app ?? installInTraces(each) }];
  });
  // A launcher that respawned itself has the gateway's command line.
  const launchers = gateways.map(({ ppid }) => ppid);
  return gateways.flatMap(({ pid, app }) => (guarded.includes(pid) || launchers.includes(pid) ? [] : [{ pid, app }]));
}
