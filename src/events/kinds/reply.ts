// The events of one reply. Their types are a part of the library's interface, and are declared in ../loop.ts.

import { count } from "../../util/printable.ts";
import { type EventDescriptor, modelOf, observeModel, wordsFor } from "../descriptor.ts";
import type { LoopEvent, RecoveryEvent, SilenceEvent } from "../loop.ts";

const CHANNELS = { text: "reply", thinking: "reasoning", "tool-args": "tool call" };
const OUTCOMES = {
  retried: " and asked again",
  ended: " and ended the reply",
  failed: ", and the reply ended in an error",
  observed: "",
};

export const loop: EventDescriptor<LoopEvent> = {
  sentence: (event) =>
    `${event.outcome === "observed" ? "Would have cut" : "Cut"} the looping ${wordsFor(event.channel, CHANNELS)} ` +
    `of ${modelOf(event)} after ${count(event.chars, "character")}${wordsFor(event.outcome, OUTCOMES)}`,
  tellsOwner: ({ outcome }) => outcome !== "observed",
  skipsChat: ({ outcome }, isUnattended) => outcome === "retried" || !isUnattended,
  counters: [
    { name: "loops_total", help: "Replies that fell into a loop.", labels: { outcome: Object.keys(OUTCOMES) } },
  ],
  tables: {
    loops: {
      title: "Looping replies, by model",
      isSplitByMode: true,
      columns: { cut: ["cut", "would cut"], recovered: ["recovered"] },
    },
  },
  // A reply counts once, however many of its attempts looped.
  total: ({ model, attempt }) =>
    attempt > 1 ? undefined : { table: "loops", row: model, column: "cut", summary: "loops" },
  passingSetting: ({ model }, { breaker }) => ({ breaker: observeModel(model, breaker) }),
  excerpt: { field: "file", title: "The end of the loop" },
};

export const recovered: EventDescriptor<RecoveryEvent> = {
  sentence: (event) => `Got a good reply from ${modelOf(event)} on asking again`,
  counters: [{ name: "recoveries_total", help: "Cut replies whose next attempt ended well." }],
  total: ({ model }) => ({ table: "loops", row: model, column: "recovered" }),
};

export const silence: EventDescriptor<SilenceEvent> = {
  sentence: (event) =>
    `Heard nothing from ${modelOf(event)} for ${event.seconds} s${event.attempt > 1 ? " after asking again, and gave up" : ""}`,
  counters: [{ name: "silences_total", help: "Streams that sent nothing for long." }],
};
