import type { IncomingMessage, ServerResponse } from "node:http";
import { formatMetrics, type GaugeMetric, METRICS_TYPE } from "../../src/events/metrics.ts";
import { type AuditTotals, createAuditTotals } from "../../src/events/totals.ts";
import { spendGauges } from "../../src/layers/spend/metrics.ts";
import type { Preload } from "../patches/patch.ts";
import { contextOf, type Health, healthOf } from "./health.ts";

const PART = "the metrics";

function gaugesOf({ version, loader, modes, failedPatches, watchdog }: Health): GaugeMetric[] {
  const layers: GaugeMetric["samples"] = Object.entries(modes).map(([layer, mode]) => [
    { layer },
    Number(mode === "on"),
  ]);
  return [
    { name: "info", help: "The guard that is in charge.", samples: [[{ version, loader }, 1]] },
    { name: "layer_on", help: "1 for a layer that acts, 0 for one that observes or is off.", samples: layers },
    { name: "failed_patches", help: "Patches that no longer hold.", samples: [[{}, failedPatches.length]] },
    {
      name: "watchdog_up",
      help: "Whether the watchdog is running. Missing where none should.",
      samples: watchdog ? [[{}, Number(watchdog === "running")]] : [],
    },
  ];
}

let totals: AuditTotals | undefined;

/** The route is registered with `auth: "gateway"`, so OpenClaw has already checked the token. */
export async function serveMetrics(guard: Preload, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method !== "GET" && request.method !== "HEAD")
    return void response.writeHead(405, { allow: "GET, HEAD" }).end();
  try {
    const health = healthOf(guard);
    totals ??= createAuditTotals(health.state);
    const spend = await spendGauges(contextOf(guard)).catch((error) => guard.fault(PART, error));
    const text = formatMetrics(await totals.update(), [...gaugesOf(health), ...(spend ?? [])]);
    guard.failOpen(PART, totals.save);
    response.writeHead(200, { "content-type": METRICS_TYPE, "cache-control": "no-store" }).end(text);
  } catch (error) {
    guard.fault(PART, error);
    response.writeHead(500, { "content-type": "text/plain" }).end("LLM Stream Guard failed. See the gateway's log.\n");
  }
}
