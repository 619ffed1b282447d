// Follows the agent's processes from sample to sample, and finds those that break a rule.

import type { RunawayRule } from "../events/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import { memoryLeak } from "./memory-leak.ts";
import { poisonPill } from "./poison-pill.ts";
import type { Evidence } from "./rules.ts";
import type { AgentProcess, Usage } from "./sample.ts";

/** A sample this late means that the machine was paused, which looks like time spent spinning. */
const GAP_MS = 5000;

export interface Finding {
  rule: RunawayRule;
  process: AgentProcess;
  evidence: Evidence;
  /** How long it has broken the rule without a break. */
  seconds: number;
}

export interface Measured {
  process: AgentProcess;
  usage: Usage;
}

interface Track {
  start: string;
  history: Usage[];
  /** The first reading after the last gap. */
  resumedAt: number;
  since: Partial<Record<RunawayRule, number>>;
}

/** A finding comes again with each sample, for as long as the rule is broken. */
export function trackRunaways(): (measured: Measured[], rules: Rules) => Finding[] {
  let tracks = new Map<number, Track>();

  function follow(track: Track, { process, usage }: Measured, rules: Rules): Finding[] {
    const { history, since } = track;
    const keptMs = 1000 * Math.max(rules.poisonPill.seconds, rules.memoryLeak.seconds);
    const longestStepMs = 1000 * (rules.sampleSeconds + rules.graceSeconds) + GAP_MS;
    if (usage.at - (history.at(-1)?.at ?? usage.at) > longestStepMs) track.resumedAt = usage.at;
    history.push(usage);
    while (usage.at - (history[1]?.at ?? usage.at) >= keptMs) history.shift();
    const findings: Finding[] = [];
    const unbroken = history.filter(({ at }) => at >= track.resumedAt);
    for (const [rule, evidence] of [
      ["poison-pill", poisonPill(unbroken, rules.poisonPill)],
      ["memory-leak", memoryLeak(history, rules.memoryLeak)],
    ] as const) {
      const began = evidence && (since[rule] ?? usage.at - evidence.seconds * 1000);
      since[rule] = began;
      if (!evidence || began === undefined) continue;
      findings.push({ rule, process, evidence, seconds: (usage.at - began) / 1000 });
    }
    return findings;
  }

  return (measured, rules) => {
    const earlier = tracks;
    tracks = new Map();
    return measured.flatMap((one) => {
      const { pid, start } = one.process;
      const known = earlier.get(pid);
      const track: Track = known?.start === start ? known : { start, history: [], resumedAt: 0, since: {} };
      tracks.set(pid, track);
      return follow(track, one, rules);
    });
  };
}
