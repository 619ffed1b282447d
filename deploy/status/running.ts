// Finds a state folder's running gateways without the guard's help, since an unguarded one keeps no record.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { orNothing } from "../../src/errors.ts";
import { tryParse } from "../../src/json.ts";
import { readCommandLine } from "../../src/openclaw/command-line.ts";
import { gatewayConfigFile } from "../../src/openclaw/config.ts";
import { findState } from "../../src/openclaw/paths.ts";
import { startOf } from "../../src/system/identity.ts";
import { ENTRY_POINTS } from "../install/entries.ts";
import { type RunningProcess, runningProcesses } from "../processes.ts";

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
function isStarting({ pid, args }: RunningProcess, state: string, app: string): boolean {
  const entries = ENTRY_POINTS.map((name) => path.join(app, name));
  const at = args.findIndex((arg) => !arg.startsWith("-") && /(openclaw(\.mjs)?|index\.js)$/.test(arg));
  const { runsGateway, profile } = readCommandLine(args.slice(at + 1));
  if (at < 0 || !runsGateway || !/^(node|bun)/.test(path.basename(args[0] ?? ""))) return false;
  const isOurs = orNothing(() => {
    const program = fs.realpathSync(path.resolve(fs.readlinkSync(`/proc/${pid}/cwd`), args[at] ?? ""));
    const pairs = fs.readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
    const env = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s)));
    return entries.includes(program) && findState(env, profile) === state;
  });
  return isOurs === true;
}

export function unguardedGateways(state: string, app: string | undefined, guarded: number[]): number[] {
  const all = runningProcesses();
  const starting = all.filter((each) => app && isStarting(each, state, app)).map(({ pid }) => pid);
  const gateways = new Set([...guarded, ...lockHolders(state), ...starting]);
  // A launcher that respawned itself has the gateway's command line.
  const launchers = all.filter(({ pid }) => gateways.has(pid)).map(({ parent }) => parent);
  return [...gateways].filter((pid) => !guarded.includes(pid) && !launchers.includes(pid));
}
