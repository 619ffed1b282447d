import fs from "node:fs";
import { saveIncident } from "../../src/store/incidents.ts";
import { replaceFile } from "../../src/system/atomic.ts";
import type { Excerpt } from "../../src/watchdog/incident.ts";
import { type Incident, renderIncident } from "../../src/watchdog/incident.ts";
import { systemExcerpts } from "./excerpts.ts";
import type { Watchdog } from "./watchdog.ts";

const PENDING = [{ source: "journalctl and dmesg", lines: [], lack: "the watchdog ended before they had answered" }];

/** Writes the incident at once, since the watchdog may be about to die with its gateway, and adds the excerpts after. */
export function fileIncident(watchdog: Watchdog, account: Omit<Incident, "time">): string | undefined {
  const incident = { ...account, time: new Date() };
  const render = (excerpts: Excerpt[]): string => renderIncident(incident, excerpts, process.env);
  const save = () => saveIncident(watchdog.workspaces()[0], incident, render(PENDING), watchdog.rules().incidents);
  const file = watchdog.failOpen("an incident", save);
  if (!file) return undefined;
  systemExcerpts()
    .then((excerpts) => {
      if (fs.existsSync(file)) replaceFile(file, render(excerpts));
    })
    .catch((error) => watchdog.fault("an incident", error));
  return file;
}
