// Follows the agent's commands from sample to sample, and finds the processes that spin or leak.
import type { RunawayRule } from "../events/kinds/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import { keyOf } from "../system/identity.ts";
import { memoryLeak } from "./memory-leak.ts";
import { isAbandoned, isLoopingShell, isMainConsumer, onlyCopyToNull, spins, totalsOf } from "./poison-pill.ts";
import { didExternalIo, outputTimesOf } from "./progress.ts";
import { type Evidence, type Finding, lastWindow } from "./rules.ts";
import { type AgentProcess, type CommandSample, NO_USAGE, type ProcessSample, type Usage } from "./sample.ts";

/** A sample this late means that the machine was suspended, so the earlier readings are discarded. */
const GAP_MS = 5000;
/** Without this cap, a computation on many cores would use up `killAfterSeconds` within minutes. */
const MOST_CORES_COUNTED = 2;
const MOST_OUTPUT_TIMES = 64;
/** A leftover of a killed command is contained from this share of a core. A search also waits for the disk. */
const BUSY_LEFTOVER_PERCENT = 30;

interface Track {
  history: Usage[];
  /** The last sample's findings, whose times grow for as long as each rule stays broken. */
  findings: Finding[];
}

interface CommandTrack {
  tracks: Map<string, Track>;
  /** The processes that were not spared at the last sample, and their CPU totals since the last progress. */
  members: ProcessSample[];
  totals: Usage[];
  /** The latest times that its output has shown, and the last sample that showed a new one. */
  outputTimes: number[];
  outputAt: number;
}

function record(history: Usage[], usage: Usage, rules: Rules): void {
  const keptMs = 1000 * Math.max(rules.poisonPill.seconds, rules.memoryLeak.seconds);
  if (usage.at - (history.at(-1)?.at ?? usage.at) > 1000 * rules.sampleSeconds + GAP_MS) history.length = 0;
  history.push(usage);
  while (usage.at - (history[1]?.at ?? usage.at) >= keptMs) history.shift();
}

/** Adds the time since `earlier` found the same rule broken, or starts the count with the evidence's own window. */
function findingOf(rule: RunawayRule, process: AgentProcess, evidence: Evidence, earlier: Finding[]): Finding {
  const before = earlier.find((finding) => finding.rule === rule && !finding.evidence.isLeftover);
  const seconds = before ? (evidence.last.at - before.evidence.last.at) / 1000 : evidence.seconds;
  const cpuSeconds = (before?.cpuSeconds ?? 0) + seconds * Math.min(evidence.cpuPercent / 100, MOST_CORES_COUNTED);
  return { rule, process, evidence, seconds: (before?.seconds ?? 0) + seconds, cpuSeconds };
}

/** Records the next sample of a command, and applies the poison-pill rule to it as a whole. */
function followCommand(known: CommandTrack, command: CommandSample, rules: Rules): Evidence | undefined {
  const at = command.members[0]?.usage.at ?? 0;
  const members = command.members.filter(({ process }) => !process.spared);
  const earlier = new Map(known.members.map(({ process, usage }) => [keyOf(process), usage]));
  const intervals = members.flatMap(({ process, usage }) => {
    const before = earlier.get(keyOf(process));
    return before ? { process, before, after: usage } : [];
  });
  // Any time not seen before is new output. "Later than before" would fail for a file that is dated in the future.
  const times = outputTimesOf(command);
  if (times.some((time) => time && !known.outputTimes.includes(time))) known.outputAt = at;
  known.outputTimes = [...new Set([...times, ...known.outputTimes])].slice(0, MOST_OUTPUT_TIMES);
  const last = known.totals.at(-1);
  const totals = last && totalsOf(last, intervals, [known.members, members], rules.poisonPill);
  // Only the gateway's record shows printing. Without one, assume that output to a pipe is progress.
  const isUnseen = !command.record && members.some(({ usage }) => usage.io?.printsToPipe);
  const isIdle = !last || !totals || totals.demandMs === last.demandMs;
  if (isIdle || isUnseen || known.outputAt === at || didExternalIo(intervals, members))
    known.totals = [totals ?? { ...NO_USAGE, at }];
  else record(known.totals, totals, rules);
  known.members = members;
  const window = lastWindow(known.totals, rules.poisonPill.seconds);
  return window && window.demandPercent > rules.poisonPill.cpuPercent ? { ...window, isCommandWide: true } : undefined;
}

function findIn(known: CommandTrack, command: CommandSample, rules: Rules): Finding[] {
  const ofCommand = followCommand(known, command, rules);
  const followed = command.members.map((member) => {
    const track = known.tracks.get(keyOf(member.process)) ?? { history: [], findings: [] };
    record(track.history, member.usage, rules);
    const window = lastWindow(track.history, rules.poisonPill.seconds);
    const isConsumer = ofCommand && window && !member.process.spared && isMainConsumer(window, ofCommand);
    return { ...member, track, window, isConsumer };
  });
  known.tracks = new Map(followed.map(({ process, track }) => [keyOf(process), track]));

  const consumers = followed.filter(({ isConsumer }) => isConsumer);
  return followed.flatMap((member) => {
    const { process, usage, track, window, isConsumer } = member;
    const [earlier, leak] = [track.findings, memoryLeak(track.history, rules.memoryLeak)];
    const isOwn = window && spins(process, window, known.outputAt, rules.poisonPill);
    const spin = isOwn ? { ...window, isIncomplete: !window.first.io || !usage.io } : isConsumer && ofCommand;
    const isLeft = isAbandoned(process, command);
    track.findings = leak ? [findingOf("memory-leak", process, leak, earlier)] : [];
    if (spin && window) {
      const isWaste = isLeft || isLoopingShell(process, window, !isOwn) || onlyCopyToNull(isOwn ? [member] : consumers);
      track.findings.unshift({ ...findingOf("poison-pill", process, spin, earlier), isWaste });
    } else if (isLeft && window && window.demandPercent > BUSY_LEFTOVER_PERCENT)
      track.findings.unshift(findingOf("poison-pill", process, { ...window, isLeftover: true }, []));
    return track.findings;
  });
}

/** Makes a function that takes each sample. It returns a finding every time, for as long as a rule is broken. */
export function trackRunaways(): (commands: CommandSample[], rulesOf: (commandId: string) => Rules) => Finding[] {
  let known = new Map<string, CommandTrack>();
  const fresh = (): CommandTrack => ({ tracks: new Map(), members: [], totals: [], outputTimes: [], outputAt: -1 });
  return (commands, rulesOf) => {
    known = new Map(commands.map(({ id }) => [id, known.get(id) ?? fresh()]));
    return commands.flatMap((command) => findIn(known.get(command.id) as CommandTrack, command, rulesOf(command.id)));
  };
}
