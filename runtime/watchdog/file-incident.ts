import fs from "node:fs";
import { saveIncident } from "../../src/store/incidents.ts";
import { replaceFile } from "../../src/store/replace-file.ts";
import { type Incident, renderIncident } from "../../src/watchdog/incident.ts";
import { systemExcerpts } from "./excerpts.ts";
import type { Watchdog } from "./watchdog.ts";

const PENDING = [{ source: "journalctl and dmesg", lines: [], lack: "the watchdog ended before they had answered" }];

/** Writes the incident at once, since the watchdog may be about to die with its gateway, and adds the excerpts after. */
export function fileIncident(watchdog: Watchdog, account: Omit<Incident, "time">): string | undefined {
  const incident = { ...account, time: new Date() };
  const file = watchdog.failOpen("an incident", () =>
    saveIncident(
      watchdog.workspace(),
      incident,
      renderIncident(incident, PENDING, process.env),
      watchdog.rules().incidents,
    ),
  );
  if (!file) return undefined;
  systemExcerpts()
    .then((excerpts) => {
      if (fs.existsSync(file)) replaceFile(file, renderIncident(incident, excerpts, process.env));
    })
    .catch((error) => watchdog.fault("an incident", error));
  return file;
}
