import { withCommas } from "../../util/printable.ts";
import { type EventDescriptor, modelOf, observeModel, shortName, wordsFor } from "../descriptor.ts";

const OUTCOMES = {
  warned: (run: string) => `Warned ${run}`,
  ended: (run: string) => `Ended ${run}`,
  waiting: (run: string) => `Left alone ${run}, since it only waits`,
  observed: (run: string) => `Would have stepped into ${run}`,
};

/** An agent kept repeating itself while it worked on one message. */
export interface StuckEvent {
  event: "stuck";
  outcome: keyof typeof OUTCOMES;
  model?: string;
  /** A short quotation of what was repeated, and how often it was. */
  repeated: string;
  times: number;
}

export const stuck: EventDescriptor<StuckEvent> = {
  sentence(event) {
    const run = `a run of ${modelOf(event)} that repeated ${shortName(event.repeated)} ${withCommas(event.times)} times`;
    return wordsFor(event.outcome, OUTCOMES)(run);
  },
  // Most runs that get a warning find their own way out.
  tellsOwner: ({ outcome }) => outcome === "ended",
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
    waiting: { title: "Runs that only waited, by model" },
  },
  total({ outcome, model: row }) {
    if (outcome === "waiting") return { table: "waiting", row };
    // A run is warned before it is ended, so only its warning counts in the summary.
    if (outcome === "ended") return { table: "stuck", row, column: "ended" };
    return { table: "stuck", row, column: "warned", summary: "stuck" };
  },
  passingSetting: ({ outcome, model }, settings) =>
    outcome === "waiting" ? undefined : { stuck: observeModel(model, settings.stuck) },
};
