// A harness is a program beside the gateway that talks to the model itself, and to the gateway in lines of JSON.

import type { ModelTarget } from "../../conversation/conversation.ts";
import type { StuckPolicy } from "../../conversation/stuck/pass.ts";
import type { Json } from "../../json/json.ts";
import type { Guard } from "../guard.ts";

export interface HarnessGuard extends Guard {
  /** Nothing where that layer is off. */
  stuckPolicyFor(target: ModelTarget): StuckPolicy | undefined;
}

/** What a protocol can do with the pipes that it sits in. */
export interface Link {
  toGateway(message: Json): void;
  toHarness(message: Json): void;
  /** The guard of whoever is writing to the harness right now. One harness may serve many sessions. */
  guard(): HarnessGuard;
  /** The harness is not as expected. The owner is told once. */
  warn(error: unknown): void;
}

/** Each method sees one message, and says whether it stays behind. */
export interface Protocol {
  fromGateway(message: Json): boolean;
  fromHarness(message: Json): boolean;
}
