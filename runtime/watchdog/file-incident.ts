import fs from "node:fs";
import { agentIds, isConfined, workspaceOf } from "../../src/openclaw/workspaces.ts";
import { storePath } from "../../src/store/folder.ts";
import { incidentsFolder, saveIncident } from "../../src/store/incidents.ts";
import { replaceFile } from "../../src/system/atomic.ts";
import { staysWithin } from "../../src/system/files.ts";
import { type Excerpt, type Incident, renderIncident } from "../../src/watchdog/incident.ts";
import type { Context } from "../context/context.ts";
import { systemExcerpts } from "./excerpts.ts";
import type { Watchdog } from "./watchdog.ts";

const PENDING = [{ source: "journalctl and dmesg", lines: [], whyMissing: "the watchdog ended before they answered" }];

/** An incident goes to its own agent's memory. A sandboxed agent's copy says nothing about the host. */
function placeFor({ state, caller, config }: Context): { folder: string; showsHost: boolean } {
  const ids = agentIds(config());
  const agent = caller.agent ?? (ids.length === 1 ? ids[0] : undefined);
  const inStore = { folder: storePath(state, "incidents"), showsHost: true };
  if (!agent) return inStore;
  const workspace = workspaceOf({ state, config: config(), env: process.env }, agent);
  const folder = incidentsFolder(workspace);
  if (!isConfined(config(), agent)) return { folder, showsHost: true };
  return staysWithin(workspace, folder) ? { folder, showsHost: false } : inStore;
}

/** Writes the incident at once, since the watchdog may die with its gateway, and adds the log excerpts afterwards. */
export function fileIncident(watchdog: Watchdog, context: Context, body: Omit<Incident, "time">): string | undefined {
  return watchdog.failOpen("an incident", () => {
    const { folder, showsHost } = placeFor(context);
    const host = showsHost ? body.host : { ...body.host, volumes: [] };
    const incident = { ...body, host, time: new Date() };
    const render = (excerpts: Excerpt[]): string => renderIncident(incident, excerpts, context.variables());
    const limits = context.settings().watchdog.incidents;
    const file = saveIncident(folder, incident, render(showsHost ? PENDING : []), limits);
    if (!file || !showsHost) return file;
    systemExcerpts()
      .then((excerpts) => fs.existsSync(file) && replaceFile(file, render(excerpts)))
      .catch((error) => watchdog.fault("an incident", error));
    return file;
  });
}
