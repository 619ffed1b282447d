// Follows the agent's commands from sample to sample, and finds the processes that spin or leak.

import type { RunawayRule } from "../events/kinds/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import { keyOf } from "../system/identity.ts";
import { busyCommand, isMainConsumer, noTotals, totalsOf } from "./busy-command.ts";
import { memoryLeak } from "./memory-leak.ts";
import { poisonPill } from "./poison-pill.ts";
import { didExternalIo, lastOutputOf } from "./progress.ts";
import { type Evidence, type Finding, lastWindow } from "./rules.ts";
import type { CommandSample, ProcessSample, Usage } from "./sample.ts";
import { wasteOf } from "./waste.ts";

/** A sample this late means that the machine was suspended, so the earlier readings are discarded. */
const GAP_MS = 5000;
/** Without this cap, a computation on many cores would use up `killAfterSeconds` within minutes. */
const MOST_CORES_COUNTED = 2;

/** A period throughout which a process has broken a rule. */
interface Streak {
  at: number;
  seconds: number;
  cpuSeconds: number;
}

interface Track {
  history: Usage[];
  streaks: Partial<Record<RunawayRule, Streak>>;
}

interface CommandTrack {
  tracks: Map<string, Track>;
  /** The processes that were not spared at the last sample, and their CPU totals since the last progress. */
  members: ProcessSample[];
  totals: Usage[];
  /** The command's latest output, by the calendar, and the sample that first showed it. */
  output: { time: number; at: number };
}

function record(history: Usage[], usage: Usage, rules: Rules): void {
  const keptMs = 1000 * Math.max(rules.poisonPill.seconds, rules.memoryLeak.seconds);
  if (usage.at - (history.at(-1)?.at ?? usage.at) > 1000 * rules.sampleSeconds + GAP_MS) history.length = 0;
  history.push(usage);
  while (usage.at - (history[1]?.at ?? usage.at) >= keptMs) history.shift();
}

function extend(streak: Streak | undefined, at: number, evidence: Evidence): Streak {
  const seconds = streak ? (at - streak.at) / 1000 : evidence.seconds;
  const cpuSeconds = seconds * Math.min(evidence.cpuPercent / 100, MOST_CORES_COUNTED);
  return { at, seconds: (streak?.seconds ?? 0) + seconds, cpuSeconds: (streak?.cpuSeconds ?? 0) + cpuSeconds };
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
  const time = lastOutputOf(command);
  if (time > known.output.time) known.output = { time, at };
  const last = known.totals.at(-1);
  const totals = last && totalsOf(last, intervals, known.members, members, rules.poisonPill);
  // Only the gateway's record shows printing. Without one, assume that output to a pipe is progress.
  const isUnseen = !command.record && members.some(({ usage }) => usage.io?.printsToPipe);
  const isIdle = !last || !totals || totals.demandMs === last.demandMs;
  if (isIdle || isUnseen || known.output.at === at || didExternalIo(intervals, members))
    known.totals = [totals ?? noTotals(at)];
  else record(known.totals, totals, rules);
  known.members = members;
  return busyCommand(known.totals, rules.poisonPill);
}

function findIn(known: CommandTrack, command: CommandSample, rules: Rules): Finding[] {
  const ofCommand = followCommand(known, command, rules);
  const followed = command.members.map((member) => {
    const track = known.tracks.get(keyOf(member.process)) ?? { history: [], streaks: {} };
    record(track.history, member.usage, rules);
    const window = lastWindow(track.history, rules.poisonPill.seconds);
    return {
      ...member,
      track,
      window,
      isConsumer: ofCommand && window && !member.process.spared && isMainConsumer(window, ofCommand),
    };
  });
  known.tracks = new Map(followed.map(({ process, track }) => [keyOf(process), track]));

  return followed.flatMap((member) => {
    const { process, usage, track, window, isConsumer } = member;
    const own = poisonPill(process, track.history, known.output.at, rules.poisonPill);
    const spin = own ?? (isConsumer ? ofCommand : undefined);
    const waste =
      spin &&
      window &&
      wasteOf(member, window, own ? [member] : followed.filter((each) => each.isConsumer), spin, command);
    const leak = memoryLeak(track.history, rules.memoryLeak);
    return (
      [
        ["poison-pill", spin, waste],
        ["memory-leak", leak],
      ] as const
    ).flatMap(([rule, evidence, waste]) => {
      const streak = evidence && extend(track.streaks[rule], usage.at, evidence);
      track.streaks[rule] = streak;
      return evidence && streak
        ? { rule, process, evidence, seconds: streak.seconds, cpuSeconds: streak.cpuSeconds, waste }
        : [];
    });
  });
}

/** Makes a function that takes each sample. It returns a finding every time, for as long as a rule is broken. */
export function trackRunaways(): (commands: CommandSample[], rulesOf: (commandId: string) => Rules) => Finding[] {
  let known = new Map<string, CommandTrack>();
  const fresh = (): CommandTrack => ({ tracks: new Map(), members: [], totals: [], output: { time: 0, at: -1 } });
  return (commands, rulesOf) => {
    known = new Map(commands.map(({ id }) => [id, known.get(id) ?? fresh()]));
    return commands.flatMap((command) => findIn(known.get(command.id) as CommandTrack, command, rulesOf(command.id)));
  };
}
