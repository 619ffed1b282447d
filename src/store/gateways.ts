// How `status` sees inside a running gateway.

import path from "node:path";
import { namesIn } from "../system/files.ts";
import { isAlive } from "../system/identity.ts";
import { storePath } from "./folder.ts";
import { readRecord } from "./record.ts";
import type { GatewayReport, Run } from "./runs.ts";
import { liveRuns } from "./runs.ts";

export interface GatewayRecord extends GatewayReport, Pick<Run, "pid" | "mode"> {
  startedAt: string;
}

/** Gateways of 0.1.0 keep their report apart from their run. */
function earlierReports(state: string): GatewayRecord[] {
  const folder = storePath(state, "gateways");
  return namesIn(folder)
    .map((name) => readRecord(path.join(folder, name)))
    .filter((record) => record?.runtime && record.patches && isAlive(record))
    .map(({ version: _, start: __, ...record }) => record);
}

/** The gateways that are running now with the guard in them, be it switched off. */
export function liveGatewayRecords(state: string): GatewayRecord[] {
  const records = liveRuns(state, true).flatMap(({ pid, mode, startedAt, report }) =>
    report ? { pid, mode, startedAt: new Date(startedAt).toISOString(), ...report } : [],
  );
  return [...records, ...earlierReports(state).filter((earlier) => !records.some(({ pid }) => pid === earlier.pid))];
}
