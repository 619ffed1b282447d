// An event in words. A sentence may go to a chat, so it holds no path of the host.
import { orNothing } from "../util/errors.ts";
import { count, printable, size, withCommas } from "../util/printable.ts";
import type { FatalEvent, Reprieve, RunawayEvent } from "./host.ts";
import type { AuditEntry, AuditEvent } from "./types.ts";

const MAX_NAME_CHARS = 160;
const FOLDERS = /(?<![\w.:/\\-])(?:~|[a-z]:|file:\/\/)?[/\\](?:[^\s/\\'"]+[/\\])+/gi;

/** Text from outside. Of a path, only the last name stays. */
function named(text: unknown, fallback = "unknown"): string {
  const plain = String(text ?? fallback).replace(FOLDERS, "");
  return plain.length > MAX_NAME_CHARS ? `${plain.slice(0, MAX_NAME_CHARS).toWellFormed()}...` : plain;
}

/** Throws for a value that this release doesn't know, so that no sentence has a hole. */
function wordsFor<Key extends string>(key: Key, words: Record<Key, string>): string {
  if (!Object.hasOwn(words, key)) throw new Error(`no words for ${key}`);
  return words[key];
}

const CHANNELS = { text: "reply", thinking: "reasoning", "tool-args": "tool call" };

const AFTER_LOOP = {
  retried: " and asked again",
  ended: " and ended the reply",
  failed: ", and the reply ended in an error",
  observed: "",
};

const REPRIEVES: Record<Reprieve, string> = {
  asked: "it asked to be spared",
  gateway: "it runs a gateway",
  "heavy-work": "it looks like heavy work",
  setting: "the rule is set to report",
  "no-evidence": "this system shows too little for a kill",
  mistake: "the settings file has a mistake",
};

const DEATHS: Record<FatalEvent["reason"], string> = {
  uncaught_exception: "died of an uncaught exception",
  unhandled_rejection: "died of an unhandled rejection",
  cli_failure: "failed in a command",
  gateway_failure: "exited with an error",
  gateway_killed: "was killed outright",
  crash_loop: "keeps crashing",
};

function runaway(event: RunawayEvent): string {
  const did = wordsFor(event.rule, {
    "poison-pill": `spun for ${event.seconds} s at ${event.cpuPercent}% CPU`,
    "memory-leak": `grew steadily by ${event.growthMb} MB`,
    "out-of-memory": "was about to use up the memory",
    "disk-full": "was about to fill the disk",
    "process-limit": "was about to use up the limit on processes",
  });
  const what = `${named(event.program)} (PID ${event.processId}), which ${did}`;
  return {
    killed: `Killed ${what}`,
    survived: `Could not kill all of ${what}`,
    contained: `Lowered the priority of ${what}`,
    observed: `Would have ${event.action === "contain" ? "lowered the priority of" : "killed"} ${what}`,
    reported: `Spared ${what}: ${wordsFor(event.reprieve ?? "setting", REPRIEVES)}`,
  }[event.outcome];
}

function deedOf(event: AuditEvent): string | undefined {
  const cut = "outcome" in event && event.outcome === "observed" ? "Would have cut" : "Cut";
  const model = named("model" in event ? event.model : undefined, "a model");
  switch (event.event) {
    case "loop":
      return `${cut} the looping ${wordsFor(event.channel, CHANNELS)} of ${model} after ${count(event.chars, "character")}${wordsFor(event.outcome, AFTER_LOOP)}`;
    case "recovered":
      return `Got a good reply from ${model} on asking again`;
    case "silence":
      return `Heard nothing from ${model} for ${event.seconds} s${event.attempt > 1 ? " after asking again, and gave up" : ""}`;
    case "cap":
      return `${cut} ${size(event.keptOutBytes)} out of ${size(event.bytes)} of output from ${named(event.tool)}`;
    case "stuck": {
      const run = `a run of ${model} that repeated ${named(event.repeated)} ${withCommas(event.times)} times`;
      return {
        observed: `Would have stepped into ${run}`,
        warned: `Warned ${run}`,
        ended: `Ended ${run}`,
        waiting: `Left alone ${run}, since it only waits`,
      }[event.outcome];
    }
    case "runaway":
      return runaway(event);
    case "redline":
      return `The host's ${event.resource === "cpu" ? "CPU" : event.resource} use reached ${event.percent}%`;
    case "crash-loop":
      return `The gateway started again after a crash ${count(event.restarts, "time")} within ${event.seconds} s`;
    case "fatal":
      return `OpenClaw (PID ${event.processId}) ${wordsFor(event.reason, DEATHS)}`;
    case "test":
      return "This is a test of the alert command";
    case "fault":
      return `The guard had a fault in ${named(event.part)}: ${named(event.cause).replace(/\.$/, "")}`;
  }
}

/** One inert line. It never throws: a later release, or an editor, may have written the entry. */
export function sentenceOf(entry: AuditEntry): string {
  const deed = orNothing(() => deedOf(entry)) ?? `Recorded an event of the kind ${named(entry.event)}`;
  const whose = [entry.agent && `agent ${named(entry.agent)}`, entry.session && `session ${named(entry.session)}`];
  const known = whose.filter(Boolean).join(", ");
  return printable(`${deed}${known ? ` (${known})` : ""}.`);
}
