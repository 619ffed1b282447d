// What keeps `/guard` and the page from saying that all is well, a sentence each.
import { shortName } from "../events/descriptor.ts";
import { jobsToEnable } from "../layers/spend/failed-jobs.ts";
import { outages } from "../store/kinds.ts";
import { loadSettings } from "../store/settings.ts";
import { isStale, liveWatchdog } from "../store/watchdog-record.ts";
import { gentlest, type Mode } from "../util/mode.ts";
import { canWatch } from "../watchdog/launch.ts";
import { type CoverageFacts, LAYER_NAMES, type LayerName, layersByRoute } from "./coverage.ts";

const DAY_MS = 86_400_000;

export function isWatchdogDown(state: string): boolean {
  const live = liveWatchdog(state);
  return canWatch(process.platform) && (!live || isStale(live));
}

/** What is wrong with the guard itself, or was left behind by a pause. `status` on the host says how to mend each. */
export function flawsOf(state: string, facts: CoverageFacts): string[] {
  const { settings, gateways } = facts;
  if (gateways.length === 0) return ["No gateway is running with the guard."];
  const modeOf = (layer: LayerName): Mode =>
    gentlest(settings.mode, settings[layer].mode, ...gateways.map(({ mode }) => mode));
  const failed = gateways.flatMap(({ patches }) =>
    Object.keys(patches).filter((name) => patches[name]?.state === "failed"),
  );
  const lowered = LAYER_NAMES.filter((layer) => modeOf(layer) !== "on").map((layer) => `${layer} ${modeOf(layer)}`);
  // A route that is unreached because its patch has failed needs no sentence of its own.
  const unreached = layersByRoute({ ...facts, gateways: [] })
    .filter(({ layers }) => Object.values(layers).includes("unreached"))
    .map(({ model }) => model);
  const disabled = jobsToEnable({ state, settings: () => settings, config: () => facts.config });
  return [
    ...disabled.map(
      (job) => `The job "${shortName(job.name)}" ${job.isCertain ? "is" : "may be"} disabled since it was stopped.`,
    ),
    ...failed.map((name) => `The ${name} patch no longer holds.`),
    ...(modeOf("watchdog") !== "off" && isWatchdogDown(state) ? ["The watchdog is not running."] : []),
    ...(loadSettings(state).problems.length > 0 ? ["The settings have a mistake."] : []),
    ...(lowered.length > 0 ? [`Not everything is on: ${lowered.join(", ")}.`] : []),
    ...(unreached.length > 0 ? [`Not fully guarded: ${shortName(unreached.join(", "))}.`] : []),
  ];
}

/** A provider that is no longer asked never recovers, so only the last day's failures count. */
export const failingProviders = (state: string): string[] =>
  outages
    .keys(state)
    .filter((key) => outages.read(state, key)?.isReported && Date.now() - (outages.changedAt(state, key) ?? 0) < DAY_MS)
    .map((provider) => `Every request to the provider ${provider} is failing.`);
