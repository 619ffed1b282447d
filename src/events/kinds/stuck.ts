import { withCommas } from "../../util/printable.ts";
import { type EventDescriptor, modelOf, observeModel, shortName, wordsFor } from "../descriptor.ts";

/** The owner is told once a run has been slowed for this long. Most waits are over sooner. */
export const LONG_SLOWING_SECONDS = 15 * 60;

/** An agent kept repeating itself while it worked on one message. */
export interface StuckEvent {
  event: "stuck";
  /** A run is `waiting` where it would be slowed, but Codex or Claude sends its requests. */
  outcome: "warned" | "slowed" | "ended" | "waiting" | "observed";
  /** Given in advance where the layer has to know it again, as `allow` takes it. */
  id?: string;
  model?: string;
  /** A short quotation of what was repeated, and how often it was. */
  repeated: string;
  times: number;
  /** Of a slowed run: how long it has been slowed, and whether it has reached its own timeout. */
  seconds?: number;
  timedOut?: boolean;
}

function slowedSentence(run: string, { seconds = 0, timedOut }: StuckEvent): string {
  const time = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} minutes`;
  if (timedOut) return `Slowed ${run}, and it timed out ${time} later`;
  return seconds > 0 ? `Slowed ${run}, and it is still going ${time} later` : `Slowed ${run}`;
}

const OUTCOMES: Record<StuckEvent["outcome"], (run: string, event: StuckEvent) => string> = {
  warned: (run) => `Warned ${run}`,
  slowed: slowedSentence,
  ended: (run) => `Ended ${run}`,
  waiting: (run) => `Left alone ${run}, since it only waits`,
  observed: (run) => `Would have stepped into ${run}`,
};

export const stuck: EventDescriptor<StuckEvent> = {
  sentence(event) {
    const run = `a run of ${modelOf(event)} that repeated ${shortName(event.repeated)} ${withCommas(event.times)} times`;
    return wordsFor(event.outcome, OUTCOMES)(run, event);
  },
  // Most runs that are warned, or slowed for a while, find their own way out.
  tellsOwner: ({ outcome, seconds = 0, timedOut = false }) =>
    outcome === "ended" || timedOut || seconds >= LONG_SLOWING_SECONDS,
  skipsChat: ({ outcome }, isUnattended) => outcome === "ended" && !isUnattended,
  trouble: ({ outcome, timedOut }) => (timedOut ? "timed out" : outcome),
  advice({ outcome, timedOut, id, run }) {
    if (outcome !== "slowed" || timedOut) return undefined;
    const stop = run ? [{ to: "stop it", command: `stop ${run.id}` }] : [];
    return [...stop, { to: "let it go at full speed", command: `allow ${id}` }];
  },
  counters: [
    {
      name: "stuck_runs_total",
      help: "Times that a run was found to go round in circles.",
      labels: { outcome: Object.keys(OUTCOMES) },
    },
  ],
  tables: {
    stuck: {
      title: "Stuck runs, by model",
      isSplitByMode: true,
      columns: { warned: ["warned", "found"], ended: ["ended"] },
    },
    slowed: { title: "Runs that were slowed, by model" },
    waiting: { title: "Runs that only waited, by model" },
  },
  total({ outcome, model: row, seconds, timedOut }) {
    if (outcome === "waiting") return { table: "waiting", row };
    // Only the first event of a slowing counts.
    if (outcome === "slowed") return seconds || timedOut ? undefined : { table: "slowed", row };
    // A run is warned before it is ended, so only its warning counts in the summary.
    if (outcome === "ended") return { table: "stuck", row, column: "ended" };
    return { table: "stuck", row, column: "warned", summary: "stuck" };
  },
  passingSetting: ({ outcome, model }, settings) =>
    outcome === "waiting" ? undefined : { stuck: observeModel(model, settings.stuck) },
};
