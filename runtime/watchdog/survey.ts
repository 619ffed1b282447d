// `llm-stream-guard watchdog --once`: what a watchdog would see now. It changes nothing.
import { setTimeout as sleep } from "node:timers/promises";
import { liveStarts } from "../../src/store/gateway-starts.ts";
import { liveWatchdog } from "../../src/store/watchdog-record.ts";
import { printable } from "../../src/util/printable.ts";
import { platformLimits } from "../../src/watchdog/launch.ts";
import { leftBehindText } from "../../src/watchdog/left-behind.ts";
import { MB, type ProcessSample, percentOf, type Usage } from "../../src/watchdog/sample.ts";
import { leftBehindIn } from "./left-behind.ts";
import type { Watchdog } from "./watchdog.ts";

/** CPU usage is the difference between two samples, this far apart. */
const BETWEEN_MS = 1000;

function row({ process, usage }: ProcessSample, before: Usage | undefined): string[] {
  const bytes = ({ io }: Usage): number => (io ? io.readBytes + io.writtenBytes : Number.NaN);
  const moved = before ? bytes(usage) - bytes(before) : Number.NaN;
  const heavy = process.heavy && `heavy work (${process.heavy})`;
  const spared = process.spared && `spared${process.spared === "gateway" ? ": runs a gateway or a watchdog" : ""}`;
  return [
    String(process.pid),
    before ? `${Math.round(percentOf(usage.demandMs - before.demandMs, usage.at - before.at))}%` : "?",
    `${Math.round(usage.rssBytes / MB)} MB`,
    Number.isNaN(moved) ? "?" : `${moved} B`,
    printable(`${process.name}${spared || heavy ? `, ${spared || heavy}` : ""}`),
  ];
}

function table(rows: string[][]): string[] {
  const widths = [0, 1, 2, 3].map((i) => rows.reduce((most, cells) => Math.max(most, cells[i]?.length ?? 0), 0));
  return rows.map((cells) => `  ${cells.map((cell, i) => cell.padStart(widths[i] ?? 0)).join("  ")}`);
}

export async function survey(watchdog: Watchdog): Promise<string[]> {
  const before = new Map(watchdog.sampler.sample().measured.map(({ process, usage }) => [process.pid, usage]));
  await sleep(BETWEEN_MS);
  const sample = watchdog.sampler.sample();
  const { host, measured } = sample;
  const left = leftBehindIn(watchdog, sample).map((tree) => `  ${leftBehindText(tree)}`);
  const { redline } = watchdog.rules();
  const share = (percent: number | undefined, line: number): string =>
    percent === undefined ? "unknown" : `${Math.round(percent)}%${percent >= line ? " (at the redline)" : ""}`;
  const live = liveWatchdog(watchdog.state);
  const gateways = liveStarts(watchdog.state).map(({ pid }) => `PID ${pid}`);
  const rows = measured.map((one) => row(one, before.get(one.process.pid)));
  return [
    `State     ${printable(watchdog.state)}`,
    `Gateway   ${gateways.join(", ") || "no guarded gateway is running"}`,
    `Watchdog  ${live ? `PID ${live.pid}` : "not running"} (mode: ${watchdog.mode()})`,
    `CPU       ${share(host.cpu, redline.cpuPercent)}`,
    `Memory    ${share(host.memory, redline.memoryPercent)}`,
    ...host.volumes.map((disk) => `Disk      ${share(disk.percent, redline.diskPercent)}  ${printable(disk.folder)}`),
    "",
    rows.length > 0 ? "The agent's processes, over the last second:" : "The agent has no processes running.",
    ...(rows.length > 0 ? table([["PID", "CPU", "Memory", "I/O", "Program"], ...rows]) : []),
    ...(left.length > 0 ? ["", "Left behind by ended commands, and not killed for being idle:", ...left] : []),
    ...[platformLimits(process.platform) ?? []].flat(),
  ];
}
