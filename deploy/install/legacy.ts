// The earlier, Python-based guard, which used the same markers.
import fs from "node:fs";
import path from "node:path";
import { runningProcesses } from "../../src/system/table.ts";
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
    .filter(({ argv }) => {
      const names = argv().map((arg) => path.basename(arg));
      return /^python|\.py$/i.test(names[0] ?? "") && names.includes(WATCHDOG);
    })
    .map(({ pid }) => pid);
  if (pids.length > 0) return `The earlier guard's ${WATCHDOG} is still running. Stop it: kill ${pids.join(" ")}`;
  return wasInstalled
    ? `The earlier guard's ${WATCHDOG} is not running here. If something else starts it, remove that.`
    : undefined;
}
