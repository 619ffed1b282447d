// A harness is a program beside the gateway that talks to the model itself, and to the gateway in lines of JSON.
import type { Json } from "../../json/json.ts";
import type { Guard } from "../../turn/guard.ts";

/** What a protocol can do with the pipes that it sits in. */
export interface Link {
  toGateway(message: Json): void;
  toHarness(message: Json): void;
  guard: Guard;
  /** As the guard's, but the run also ends when the pipes close. */
  startRun: Guard["startRun"];
  /** Called for each reply that is watched. */
  onStream?(): void;
  /** The harness is not as expected. The owner is told once. */
  warn(error: unknown): void;
}

/** Each method sees one message, and returns true to keep it from the other side. */
export interface Protocol {
  fromGateway(message: Json): boolean;
  fromHarness(message: Json): boolean;
}
