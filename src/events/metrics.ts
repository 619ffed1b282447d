// The audit log's events as Prometheus counters. Every label has a closed list of values, so no entry can add a series.
import type { Json } from "../json/json.ts";

const PREFIX = "llm_stream_guard_";
/** What an entry of a later release may hold. */
const OTHER = "other";

interface Counter {
  name: string;
  help: string;
  event: string;
  /** Fields of the entry, each with the values that it may have. */
  labels?: Record<string, string[]>;
  /** The field to add up, where it isn't the entries that are counted. */
  sums?: string;
}

const CAP_OUTCOMES = ["cut", "observed"];

const COUNTERS: Counter[] = [
  {
    name: "loops_total",
    help: "Replies that fell into a loop.",
    event: "loop",
    labels: { outcome: ["retried", "ended", "failed", "observed"] },
  },
  { name: "recoveries_total", help: "Cut replies whose next attempt ended well.", event: "recovered" },
  { name: "silences_total", help: "Streams that sent nothing for long.", event: "silence" },
  {
    name: "stuck_runs_total",
    help: "Times that a run was found to go round in circles.",
    event: "stuck",
    labels: { outcome: ["warned", "ended", "waiting", "observed"] },
  },
  {
    name: "caps_total",
    help: "Tool outputs over their limit.",
    event: "cap",
    labels: { tier: ["process", "request"], outcome: CAP_OUTCOMES },
  },
  {
    name: "kept_out_bytes_total",
    help: "Bytes of tool output that were cut.",
    event: "cap",
    labels: { outcome: CAP_OUTCOMES },
    sums: "keptOutBytes",
  },
  {
    name: "runaways_total",
    help: "Commands that broke a rule of the watchdog.",
    event: "runaway",
    labels: {
      rule: ["poison-pill", "memory-leak", "out-of-memory", "disk-full", "process-limit"],
      outcome: ["contained", "killed", "survived", "reported", "observed"],
    },
  },
  {
    name: "redlines_total",
    help: "Times that the host came close to a limit.",
    event: "redline",
    labels: { resource: ["cpu", "memory", "disk"] },
  },
  { name: "crash_loops_total", help: "Crash loops of the gateway.", event: "crash-loop" },
  {
    name: "fatal_errors_total",
    help: "OpenClaw processes that ended badly.",
    event: "fatal",
    labels: {
      reason: [
        "uncaught_exception",
        "unhandled_rejection",
        "cli_failure",
        "gateway_failure",
        "gateway_killed",
        "crash_loop",
      ],
    },
  },
  { name: "faults_total", help: "Failures of the guard itself, after which work went on unguarded.", event: "fault" },
];

/** By series, as in `loops_total{outcome="ended"}`. */
export type SeriesTotals = Record<string, number>;

export interface GaugeMetric {
  name: string;
  help: string;
  samples: [labels: Record<string, string>, value: number][];
}

function seriesOf(name: string, labels: Record<string, string>): string {
  const quoted = (value: string): string => value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n");
  const pairs = Object.entries(labels).map(([label, value]) => `${label}="${quoted(value)}"`);
  return pairs.length > 0 ? `${name}{${pairs.join(",")}}` : name;
}

export function countEntry(totals: SeriesTotals, entry: Json): void {
  for (const { name, labels = {}, sums } of COUNTERS.filter(({ event }) => event === entry.event)) {
    const values = Object.entries(labels).map(([key, known]) => [key, known.includes(entry[key]) ? entry[key] : OTHER]);
    const series = seriesOf(name, Object.fromEntries(values));
    const amount = sums ? entry[sums] : 1;
    if (Number.isSafeInteger(amount) && amount > 0) totals[series] = (totals[series] ?? 0) + amount;
  }
}

/** A series is there from the start, at 0, since `increase()` misses the first event of one that isn't. */
function samplesOf({ name, labels = {} }: Counter, totals: SeriesTotals): [string, number][] {
  const combinations = Object.entries(labels).reduce<Record<string, string>[]>(
    (sofar, [label, known]) => sofar.flatMap((rest) => [...known, OTHER].map((value) => ({ ...rest, [label]: value }))),
    [{}],
  );
  return combinations.flatMap((each): [string, number][] => {
    const series = seriesOf(name, each);
    const total = totals[series] ?? 0;
    return total === 0 && Object.values(each).includes(OTHER) ? [] : [[series, total]];
  });
}

function family({ name, help }: Counter | GaugeMetric, type: string, samples: [string, number][]): string {
  const lines = samples.map(([series, value]) => `${PREFIX}${series} ${value}\n`);
  return `# HELP ${PREFIX}${name} ${help}\n# TYPE ${PREFIX}${name} ${type}\n${lines.join("")}`;
}

export const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

export function formatMetrics(totals: SeriesTotals, gauges: GaugeMetric[]): string {
  const readings = ({ name, samples }: GaugeMetric): [string, number][] =>
    samples.map(([labels, value]) => [seriesOf(name, labels), value]);
  return [
    ...gauges.map((gauge) => family(gauge, "gauge", readings(gauge))),
    ...COUNTERS.map((counter) => family(counter, "counter", samplesOf(counter, totals))),
  ].join("");
}
