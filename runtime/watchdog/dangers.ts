// Watches the host's margins between samples, and finds by experiment who is using one up. Freezing the suspects must
// halve the fall, the fall must come back when they thaw, and at the reserve a second freeze must halve it again.
import { setTimeout as sleep } from "node:timers/promises";
import { sum } from "../../src/util/sum.ts";
import { assess, couldBeCause, fewestToKill, type Suspect } from "../../src/watchdog/cause.ts";
import { freeIn, gaugeKey, reserveOf, trackMargins } from "../../src/watchdog/margins.ts";
import type { Gauge, Sample } from "../../src/watchdog/sample.ts";
import { type FallStep, isMostlyOthers, withStep } from "../../src/watchdog/steps.ts";
import type { Actions } from "./actions.ts";
import { createFreezer } from "./freezer.ts";
import { watchShortages } from "./redlines.ts";
import type { Watchdog } from "./watchdog.ts";

/** The commands are sampled again each time that this share of what was left has gone. */
const STEP_SHARE = 0.05;
/** A fall that would need longer than this to take the rest is no danger yet. */
const HORIZON_MS = 600_000;
/**
 * A freeze outlasts the fall's longest step by half, so that another writer's pause doesn't pass for its effect.
 * A job's allowance of frozen time is a share of its age.
 */
const FREEZE = { steps: 1.5, mostMs: 5000, shareOfAge: 0.08, pollMs: 20 };
/** The time for work in flight to show in a gauge, and the least time to watch it then. Memory figures lag more. */
const TIMES_MS = { disk: { settle: 20, least: 100 }, memory: { settle: 150, least: 250 } };
/** After a thaw the fall must regain this share of its rate, and the suspects must account for this share of it. */
const COMEBACK_SHARE = 0.25;
/** At the reserve, a freeze may exceed the allowance until suspects are cleared. One this short may do so once more. */
const SHORT_FREEZE_MS = 1000;
/** The first freeze is timed to end this long before the reserve is reached. */
const LEAD_MS = 400;
/** An episode ends once its gauge has not been low for this long. */
const LULL_MS = 5000;

/** What is known of a gauge since it became low. */
interface Episode {
  last: Sample;
  steps: FallStep[];
  lowAt?: number;
  thawedAt?: number;
  /** The jobs whose freeze halved the fall, how long it took, and the rate to which the fall has yet to come back. */
  proof?: { jobs: string[]; ms: number; rate: number };
  /** How often the experiment has shown that the suspects were not the cause. */
  clearings?: number;
}

const freezeMsFor = ({ pauseMs }: { pauseMs: number }): number => Math.min(FREEZE.steps * pauseMs, FREEZE.mostMs);

/** Only a disk's counters can overstate, so only there is what they have shown so far discarded. */
function clear(episode: Episode, { rule }: Gauge): void {
  Object.assign(episode, { proof: undefined, clearings: (episode.clearings ?? 0) + 1 });
  if (rule === "disk-full") for (const { took } of episode.steps) took.clear();
}

export function watchDangers(watchdog: Watchdog, actions: Actions) {
  const { sampler } = watchdog;
  const [margins, freezer, reportShortage] = [trackMargins(), createFreezer(), watchShortages(watchdog)];
  const episodes = new Map<string, Episode>();
  /** By command id: how long each has been frozen in all, and which have had a process killed for filling a disk. */
  const [frozenMs, lostWriter] = [new Map<string, number>(), new Set<string>()];
  const readFree = (gauge: Gauge): number => freeIn(sampler.gauges(), gauge);
  const sampleFor = ({ rule }: Gauge): Sample => sampler.sample(rule === "out-of-memory");
  const allowanceOf = ({ startedAt, process }: Suspect): number =>
    FREEZE.shareOfAge * Math.max(0, Date.now() - startedAt) - (frozenMs.get(process.commandId) ?? 0);

  async function whileFrozen(suspects: Suspect[], work: () => Promise<void>): Promise<void> {
    const [ids, began] = [new Set(suspects.map(({ process }) => process.commandId)), performance.now()];
    try {
      await freezer.freeze(() => sampler.processes().filter(({ commandId, spared }) => ids.has(commandId) && !spared));
      await work();
    } finally {
      freezer.thaw();
      for (const id of ids) frozenMs.set(id, (frozenMs.get(id) ?? 0) + performance.now() - began);
    }
  }

  /** Returns the gauge's fall per millisecond over `ms`. It stops early at `limit`, or when half the rest has gone. */
  async function measureFall(gauge: Gauge, ms: number, limit: number): Promise<number> {
    const { settle, least } = gauge.rule === "disk-full" ? TIMES_MS.disk : TIMES_MS.memory;
    await sleep(settle);
    const [free, began, windowMs] = [readFree(gauge), performance.now(), Math.max(least, ms - settle)];
    for (;;) {
      await sleep(FREEZE.pollMs);
      const [fall, elapsedMs] = [free - readFree(gauge), performance.now() - began];
      if (elapsedMs >= windowMs || fall > Math.min(limit * windowMs, free / 2)) return fall / elapsedMs;
    }
  }

  function kill(victims: Suspect[], { steps, last }: Episode): Promise<void> {
    for (const { job, rule, process, danger } of victims) {
      for (const { took } of steps) took.delete(job);
      // A command that fills the disk again after losing a writer is killed whole.
      if (rule === "disk-full") danger.takesCommand = lostWriter.has(process.commandId);
      if (rule === "disk-full") lostWriter.add(process.commandId);
    }
    return actions.take(victims, last);
  }

  /** Samples the commands after a step of the fall, and takes the experiment one stage further if it is time. */
  async function advance(episode: Episode, reading: Gauge, reserve: number): Promise<void> {
    const [before, now] = [episode.last, sampleFor(reading)];
    const gauge = { ...reading, free: freeIn(now.gauges, reading) };
    Object.assign(episode, { last: now, steps: withStep(episode.steps, gauge, before, now) });
    const { suspects, recent, overall } = assess(gauge, episode.steps, [before, now], episode.thawedAt);
    const { rate } = recent;
    const isBack = rate >= (episode.proof?.rate ?? 0) && sum(suspects, (each) => each.rate) >= COMEBACK_SHARE * rate;
    if (episode.proof?.rate && !isBack) return clear(episode, gauge);
    if (episode.proof) episode.proof.rate = 0;
    // A freeze proves nothing if the fall turns out to pause for longer by itself.
    if (episode.proof && recent.pauseMs > episode.proof.ms) episode.proof = undefined;
    const [margin, freezeMs] = [gauge.free - reserve, freezeMsFor(recent)];
    if (margin > rate * (freezeMs + LEAD_MS) || gauge.free > rate * HORIZON_MS) return;

    const killable = suspects.filter((suspect) => actions.mayKill(suspect, now));
    if (!couldBeCause(killable, rate, gauge.free, reserve)) {
      const exempt = suspects.filter((suspect) => !killable.includes(suspect));
      const isExempt = margin <= 0 && couldBeCause(suspects, rate, gauge.free, reserve);
      return isExempt ? actions.take(fewestToKill(exempt, gauge), now) : undefined;
    }
    const [victims, hasFailsafe] = [fewestToKill(killable, gauge), freezer.hasFailsafe()];
    // Processes are counted exactly, so there is nothing to test. The freeze keeps them from forking during the kill.
    if (gauge.rule === "process-limit")
      return margin > 0 ? undefined : whileFrozen(victims, () => kill(victims, episode));
    if (!hasFailsafe) throw new Error("/bin/sh could not be started, and a freeze needs it as a failsafe");

    // The second freeze is the last check before a kill. It goes by the whole fall, since a moment of another
    // program's bursts would mislead it.
    const isSecond = episode.proof?.jobs.includes(killable[0]?.job ?? "");
    const limit = Math.min(rate, isSecond ? overall.rate : rate) / 2;
    // A short freeze proves little, so only a job's first is shortened to fit its allowance. Later ones wait.
    const isUrgent = margin <= 0 && (episode.clearings ?? 0) < (freezeMs < SHORT_FREEZE_MS ? 2 : 1);
    const ms = isSecond ? freezeMsFor(overall) : Math.min(freezeMs, ...(isUrgent ? [] : killable.map(allowanceOf)));
    const isNew = killable.some(({ process }) => !frozenMs.has(process.commandId));
    if (isSecond ? margin > 0 : ms < freezeMs && !isNew) return;
    await whileFrozen(killable, async () => {
      const frozenRate = await measureFall(gauge, ms, limit);
      const comeback = Math.max(2 * frozenRate, isSecond ? 0 : COMEBACK_SHARE * rate);
      episode.proof = { jobs: killable.map(({ job }) => job), ms: performance.now() - now.at, rate: comeback };
      if (frozenRate > limit) clear(episode, gauge);
      else if (isSecond && readFree(gauge) > reserve) episode.proof = undefined;
      else if (isSecond) await kill(victims, episode);
      episode.last = sampleFor(gauge);
      episode.thawedAt = episode.last.at;
    });
  }

  return {
    /** Takes each regular sample. The last one before a gauge becomes low is the start of its first step. */
    onSample(sample: Sample): void {
      for (const key of sample.gauges.map(gaugeKey))
        if (sample.at - (episodes.get(key)?.lowAt ?? -LULL_MS) >= LULL_MS)
          episodes.set(key, { last: sample, steps: [] });
      for (const id of frozenMs.keys())
        if (!sample.commands.some((command) => command.id === id) && frozenMs.delete(id)) lostWriter.delete(id);
    },
    /** Reads the gauges, acts if it must, and returns how soon to do so again. */
    async checkMargins(): Promise<number> {
      const [at, rules] = [performance.now(), watchdog.rules()];
      const checked = sampler.gauges().map((gauge) => ({ gauge, ...margins(gauge, at, rules) }));
      for (const { gauge, isLow } of checked) {
        const [episode, reserve] = [episodes.get(gaugeKey(gauge)), reserveOf(gauge, rules)];
        if (!isLow || !episode) continue;
        episode.lowAt = at;
        const lowest = freeIn(episode.last.gauges, gauge);
        // Only a new low is a step, so a garbage collector's sawtooth is no fall. A recovery starts a new episode.
        if (gauge.free > 2 * lowest) episodes.set(gaugeKey(gauge), { last: sampleFor(gauge), steps: [], lowAt: at });
        if (gauge.free >= (1 - STEP_SHARE) * lowest && (gauge.free > reserve || lowest <= reserve)) continue;
        await advance(episode, gauge, reserve);
        const free = freeIn(episode.last.gauges, gauge);
        const isCleared = episode.clearings && !episode.proof;
        if (free <= reserve && (isCleared || isMostlyOthers(episode.steps))) reportShortage({ ...gauge, free });
      }
      return Math.min(...checked.map(({ waitMs }) => waitMs));
    },
  };
}
