// A harness is a program beside the gateway that talks to the model itself, and to the gateway in lines of JSON.
import type { Json } from "../../json/json.ts";
import type { CallOrigin } from "../../openclaw/caller.ts";
import type { Guard } from "../../turn/guard.ts";
import type { Turn } from "../../turn/turn.ts";

/** Begins the id of each request that the guard makes itself, so that the response goes no further. */
export const OWN_ID_PREFIX = "llm-stream-guard-";

/** What a protocol can do with the pipes that it sits in. */
export interface Link {
  toGateway(message: Json): void;
  toHarness(message: Json): void;
  guard: Guard;
  /** As the guard's, but it can tell a run from those whose async context it has inherited. */
  findOrigin?(systemPrompt?: string): CallOrigin;
  /** As the guard's, but the run also ends when the pipes close. */
  startRun: Guard["startRun"];
  /** Called for each reply that is watched. */
  onStream?(): void;
  /** The guard has ended this turn as a failure. */
  onFailure?(turn: Turn): void;
  /** The harness doesn't behave as expected. The owner is told once. */
  warn(error: unknown): void;
}

/** Each method sees one message, and returns true to keep it from the other side. */
export interface Protocol {
  fromGateway(message: Json): boolean;
  fromHarness(message: Json): boolean;
}
