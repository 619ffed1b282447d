// Follows the agent's commands from sample to sample, and finds the processes that spin or leak.

import type { RunawayRule } from "../events/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import { keyOf } from "../system/identity.ts";
import { busyCommand, isBurner, noTotals, totalsOf } from "./busy-command.ts";
import { memoryLeak } from "./memory-leak.ts";
import { poisonPill } from "./poison-pill.ts";
import { lastOutputOf, reachedOutside } from "./progress.ts";
import type { Evidence, Finding } from "./rules.ts";
import { lastSpan } from "./rules.ts";
import type { Measured, MeasuredCommand, Usage } from "./sample.ts";
import { wasteOf } from "./waste.ts";

/** A sample this late means that the machine was paused, and what came before is no evidence of what goes on now. */
const GAP_MS = 5000;
/** A computation on many cores would otherwise use up `killAfterSeconds` within moments. */
const MOST_CORES_COUNTED = 2;

/** An unbroken stretch in which a rule is broken. */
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
  /** The unspared members at the last sample, and their totals since the last progress. */
  members: Measured[];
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

/** Takes the next sample of a command, and judges it as a whole. */
function followCommand(known: CommandTrack, command: MeasuredCommand, rules: Rules): Evidence | undefined {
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
  // Without the gateway's record, what goes into a pipe may be printed unseen.
  const isUnseen = !command.record && members.some(({ usage }) => usage.io?.printsToPipe);
  const isIdle = !last || !totals || totals.wantedMs === last.wantedMs;
  if (isIdle || isUnseen || known.output.at === at || reachedOutside(intervals, members))
    known.totals = [totals ?? noTotals(at)];
  else record(known.totals, totals, rules);
  known.members = members;
  return busyCommand(known.totals, rules.poisonPill);
}

function findIn(known: CommandTrack, command: MeasuredCommand, rules: Rules): Finding[] {
  const ofCommand = followCommand(known, command, rules);
  const followed = command.members.map((member) => {
    const track = known.tracks.get(keyOf(member.process)) ?? { history: [], streaks: {} };
    record(track.history, member.usage, rules);
    const span = lastSpan(track.history, rules.poisonPill.seconds);
    return { ...member, track, span, burns: ofCommand && span && !member.process.spared && isBurner(span, ofCommand) };
  });
  known.tracks = new Map(followed.map(({ process, track }) => [keyOf(process), track]));

  return followed.flatMap((member) => {
    const { process, usage, track, span, burns } = member;
    const own = poisonPill(process, track.history, known.output.at, rules.poisonPill);
    const spin = own ?? (burns ? ofCommand : undefined);
    const waste =
      spin && span && wasteOf(member, span, own ? [member] : followed.filter((each) => each.burns), spin, command);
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

/** A finding comes again with each sample, for as long as the rule is broken. */
export function trackRunaways(): (commands: MeasuredCommand[], rulesOf: (commandId: string) => Rules) => Finding[] {
  let known = new Map<string, CommandTrack>();
  const fresh = (): CommandTrack => ({ tracks: new Map(), members: [], totals: [], output: { time: 0, at: -1 } });
  return (commands, rulesOf) => {
    known = new Map(commands.map(({ id }) => [id, known.get(id) ?? fresh()]));
    return commands.flatMap((command) => findIn(known.get(command.id) as CommandTrack, command, rulesOf(command.id)));
  };
}
