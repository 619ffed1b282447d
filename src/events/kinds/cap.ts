import { STOCK_COMMAND_BYTES } from "../../openclaw/exec.ts";
import { capOf } from "../../settings/cap-limits.ts";
import { mostWhole } from "../../truncate/ends.ts";
import { size, withCommas } from "../../util/printable.ts";
import { type EventDescriptor, shortName } from "../descriptor.ts";

const KB = 1024;
/** A common rule of thumb for English and code. */
const BYTES_PER_TOKEN = 4;
const OUTCOMES = ["cut", "observed"] as const;
const TIERS = ["process", "request"] as const;

/** A tool's output was over its limit. There is one event for each result, however many later requests carry it. */
export interface CapEvent {
  event: "cap";
  outcome: (typeof OUTCOMES)[number];
  /** A result may be cut at both tiers. The request tier then counts only what it removed beyond the process tier. */
  tier: (typeof TIERS)[number];
  tool: string;
  /** The size that reached this tier, and how much of it was removed. */
  bytes: number;
  keptOutBytes: number;
  /** The file that holds the whole output. */
  log?: string;
  command?: string;
}

/** How much of a command's output the gateway would have dropped without the guard. */
const droppedByGateway = ({ tier, bytes }: CapEvent): number =>
  tier === "process" ? Math.max(0, bytes - STOCK_COMMAND_BYTES) : 0;

export const cap: EventDescriptor<CapEvent> = {
  sentence: ({ outcome, keptOutBytes, bytes, tool }) =>
    `${outcome === "observed" ? "Would have cut" : "Cut"} ${size(keptOutBytes)} out of ${size(bytes)} of output from ${shortName(tool)}`,
  counters: [
    { name: "caps_total", help: "Tool outputs over their limit.", labels: { tier: TIERS, outcome: OUTCOMES } },
    {
      name: "kept_out_bytes_total",
      help: "Bytes of tool output that were cut.",
      labels: { outcome: OUTCOMES },
      sums: "keptOutBytes",
    },
  ],
  tables: {
    output: {
      title: "Output, by tool",
      isSplitByMode: true,
      columns: { keptOutBytes: ["kept out of the context", "would keep out"] },
      format: size,
      footer: (bytes) =>
        `Estimate: ${withCommas(Math.round(bytes / BYTES_PER_TOKEN))} tokens, at ${BYTES_PER_TOKEN} bytes each.`,
    },
  },
  total(event) {
    const amount = Math.max(0, event.keptOutBytes - droppedByGateway(event)) || 0;
    return { table: "output", row: event.tool, column: "keptOutBytes", amount, summary: "keptOutBytes" };
  },
  passingSetting(event, { caps }) {
    // The request tier also cuts for a result's batch or its age, which no higher limit would have prevented.
    if (event.tier !== "process" || droppedByGateway(event) > 0)
      return { caps: { exempt: [...new Set([...caps.exempt, event.tool])] } };
    // One KB more leaves room for the gateway's status line. The limit holds for all commands, so it must lower none.
    const limit = Math.max((Math.ceil(event.bytes / KB) + 1) * KB, mostWhole(capOf("sourceCommand", caps)).bytes);
    const countsLines = caps.preset === "strict" || caps.exec.lines !== undefined;
    return { caps: { exec: { bytes: limit, ...(countsLines && { lines: limit }) } } };
  },
  passingCaveat: (event) =>
    droppedByGateway(event) > 0
      ? `The gateway itself passes on about ${withCommas(STOCK_COMMAND_BYTES)} bytes of it at most.`
      : undefined,
  excerpt: { field: "log", title: "From the middle of the output", isFromMiddle: true },
};
