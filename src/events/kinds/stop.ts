import { type EventDescriptor, modelOf } from "../descriptor.ts";

/** The owner has stopped a run, from the chat or the command line. */
export interface StopEvent {
  event: "stop";
  model?: string;
}

export const stop: EventDescriptor<StopEvent> = {
  sentence: (event) => `Stopped a run of ${modelOf(event)}, as the owner asked`,
  counters: [{ name: "stops_total", help: "Runs that the owner has stopped." }],
};
