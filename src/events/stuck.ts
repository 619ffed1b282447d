/** A run has gone round in circles within one turn of its user. */
export interface StuckEvent {
  event: "stuck";
  /** Nothing was changed; the model got a note; the run was ended; or it only waits, which is never stopped. */
  outcome: "observed" | "warned" | "ended" | "waiting";
  model?: string;
  /** What was repeated, in a few words with no secret in them, and how often. */
  repeated: string;
  times: number;
}
