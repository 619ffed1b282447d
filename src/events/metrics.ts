// The audit log's events as Prometheus counters, in its text format (version 0.0.4).
import type { Json } from "../json/json.ts";
import type { CounterMetric } from "./descriptor.ts";
import { DESCRIPTORS, descriptorOf } from "./events.ts";

const PREFIX = "llm_stream_guard_";
/** The label for a value that only a later release knows. */
const OTHER = "other";

/** Totals by the name of their series, as in `loops_total{outcome="ended"}`. */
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
  for (const { name, labels = {}, sums } of descriptorOf(entry)?.counters ?? []) {
    const values = Object.entries(labels).map(([key, known]) => [key, known.includes(entry[key]) ? entry[key] : OTHER]);
    const series = seriesOf(name, Object.fromEntries(values));
    const amount = sums ? entry[sums] : 1;
    if (Number.isSafeInteger(amount) && amount > 0) totals[series] = (totals[series] ?? 0) + amount;
  }
}

/** Every series starts at 0, since Prometheus's `increase()` misses the event with which a series first appears. */
function samplesOf({ name, labels = {} }: CounterMetric, totals: SeriesTotals): [string, number][] {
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

function family({ name, help }: CounterMetric | GaugeMetric, type: string, samples: [string, number][]): string {
  const lines = samples.map(([series, value]) => `${PREFIX}${series} ${value}\n`);
  return `# HELP ${PREFIX}${name} ${help}\n# TYPE ${PREFIX}${name} ${type}\n${lines.join("")}`;
}

export const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

export function formatMetrics(totals: SeriesTotals, gauges: GaugeMetric[]): string {
  const counters = [...DESCRIPTORS.values()].flatMap((descriptor) => descriptor.counters ?? []);
  const readings = ({ name, samples }: GaugeMetric): [string, number][] =>
    samples.map(([labels, value]) => [seriesOf(name, labels), value]);
  return [
    ...gauges.map((gauge) => family(gauge, "gauge", readings(gauge))),
    ...counters.map((counter) => family(counter, "counter", samplesOf(counter, totals))),
  ].join("");
}
