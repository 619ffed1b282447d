// Follows the agent's processes from sample to sample, and says what each one that breaks a rule should get.
import { memoryLeak } from "./memory-leak.ts";
import { poisonPill } from "./poison-pill.ts";
import type { Evidence, Rules, RunawayRule } from "./rules.ts";
import type { AgentProcess, HostLoad, Usage } from "./sample.ts";

/** A sample this late means that the machine was paused, which looks like time spent spinning. */
const GAP_MS = 5000;

/** Why a process that breaks a rule is only reported. */
export type Reprieve = "asked" | "gateway" | "heavy-work" | "setting" | "no-evidence" | "mistake" | "no-note";

export interface Finding {
  rule: RunawayRule;
  process: AgentProcess;
  evidence: Evidence;
  /** How long it has broken the rule without a break. */
  seconds: number;
  /** Missing when it is to be killed. */
  reprieve?: Reprieve;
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
  told: Set<string>;
}

type Judge = (measured: Measured[], host: HostLoad, rules: Rules) => Finding[];

function reprieveOf(finding: Finding, host: HostLoad, rules: Rules): Reprieve | undefined {
  const { process, evidence, rule, seconds } = finding;
  if (process.spared) return process.spared;
  if (evidence.isPartial) return "no-evidence";
  if ((rule === "poison-pill" ? rules.poisonPill : rules.memoryLeak).action === "report") return "setting";
  const isMemoryShort = (host.memory ?? 0) >= rules.redline.memoryPercent;
  return process.heavy && seconds < rules.heavyWork.seconds && !isMemoryShort ? "heavy-work" : undefined;
}

/** A reprieve is told once for a process and a rule. A kill comes again with each sample, until the process is gone. */
export function createRunawayJudge(): Judge {
  let tracks = new Map<number, Track>();

  function judge(track: Track, { process, usage }: Measured, host: HostLoad, rules: Rules): Finding[] {
    const { history, since, told } = track;
    const keptMs = 1000 * Math.max(rules.poisonPill.seconds, rules.memoryLeak.seconds);
    const longestStepMs = 1000 * (rules.sampleSeconds + rules.graceSeconds) + GAP_MS;
    if (usage.at - (history.at(-1)?.at ?? usage.at) > longestStepMs) track.resumedAt = usage.at;
    history.push(usage);
    while (usage.at - (history[1]?.at ?? usage.at) >= keptMs) history.shift();
    const findings: Finding[] = [];
    for (const [rule, evidence] of [
      [
        "poison-pill",
        poisonPill(
          history.filter(({ at }) => at >= track.resumedAt),
          rules.poisonPill,
        ),
      ],
      ["memory-leak", memoryLeak(history, rules.memoryLeak)],
    ] as const) {
      const began = evidence && (since[rule] ?? usage.at - evidence.seconds * 1000);
      since[rule] = began;
      if (!evidence || began === undefined) continue;
      const finding: Finding = { rule, process, evidence, seconds: (usage.at - began) / 1000 };
      const reprieve = reprieveOf(finding, host, rules);
      if (!reprieve) return [finding];
      if (!told.has(`${rule} ${reprieve}`)) findings.push({ ...finding, reprieve });
      told.add(`${rule} ${reprieve}`);
    }
    return findings;
  }

  return (measured, host, rules) => {
    const earlier = tracks;
    tracks = new Map();
    return measured.flatMap((one) => {
      const { pid, start } = one.process;
      const known = earlier.get(pid);
      const track: Track =
        known?.start === start ? known : { start, history: [], resumedAt: 0, since: {}, told: new Set() };
      tracks.set(pid, track);
      return judge(track, one, host, rules);
    });
  };
}
