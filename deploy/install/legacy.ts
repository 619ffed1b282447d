// The earlier, Python-based guard, which used the same markers.
import fs from "node:fs";
import path from "node:path";
import { runningProcesses } from "../processes.ts";
import { RUNTIME_FOLDER } from "./block.ts";
import { entriesOf } from "./entries.ts";
import type { Install } from "./find.ts";

const WATCHDOG = "host-resource-watchdog.py";

export const legacyFolder = (app: string): string => path.join(app, "dist", RUNTIME_FOLDER);

export const hasLegacyGuard = (install: Install): boolean =>
  fs.existsSync(legacyFolder(install.app)) || entriesOf(install, "stock").some(({ state }) => state === "legacy");

/** What to tell the user of its watchdog. That process is theirs, so the guard doesn't end it. */
export function legacyWatchdogAdvice(wasInstalled: boolean): string | undefined {
  const pids = runningProcesses()
    .filter(
      ({ args }) =>
        /^python|\.py$/i.test(path.basename(args[0] ?? "")) && args.some((arg) => path.basename(arg) === WATCHDOG),
    )
    .map(({ pid }) => pid);
  if (pids.length > 0) return `The earlier guard's ${WATCHDOG} is still running. Stop it: kill ${pids.join(" ")}`;
  return wasInstalled
    ? `The earlier guard's ${WATCHDOG} is not running here. If something else starts it, remove that.`
    : undefined;
}
