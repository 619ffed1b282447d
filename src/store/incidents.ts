import fs from "node:fs";
import path from "node:path";
import type { Rules } from "../settings/watchdog.ts";
import { replaceFile } from "../system/atomic.ts";

const HOUR_MS = 3_600_000;
/** The folder may hold the user's own files, so only files with such a name are ever counted or removed. */
const NAME =
  /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d\.\d{3}Z)-(poison-pill|memory-leak|crash-loop|out-of-memory|disk-full|process-limit)\.md$/;

export const incidentsFolder = (workspace: string): string => path.join(workspace, "memory", "core", "incidents");

const namesIn = (folder: string): string[] =>
  (fs.existsSync(folder) ? fs.readdirSync(folder) : []).filter((name) => NAME.test(name)).sort();

export const incidentFiles = (workspace: string): string[] =>
  namesIn(incidentsFolder(workspace)).map((name) => path.join(incidentsFolder(workspace), name));

/** Returns the new file, or nothing if the rule has reached its hourly limit. */
export function saveIncident(
  folder: string,
  { rule, time }: { rule: string; time: Date },
  text: string,
  limits: Rules["incidents"],
): string | undefined {
  const names = namesIn(folder);
  const isRecent = (name: string): boolean =>
    Math.abs(time.getTime() - Date.parse(name.replace(NAME, "$1:$2:$3"))) < HOUR_MS;
  if (names.filter((name) => name.endsWith(`${rule}.md`) && isRecent(name)).length >= limits.perHour) return undefined;
  const nameAt = (ms: number): string => `${new Date(ms).toISOString().replaceAll(":", "-")}-${rule}.md`;
  let ms = time.getTime();
  while (names.includes(nameAt(ms))) ms++;
  const file = path.join(folder, nameAt(ms));
  fs.mkdirSync(folder, { recursive: true });
  replaceFile(file, text);
  for (const name of names.reverse().slice(limits.keep - 1)) fs.rmSync(path.join(folder, name), { force: true });
  return file;
}
