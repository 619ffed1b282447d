import type { Json } from "../json/json.ts";
import type { OnDelta } from "../turn/delta.ts";
import type { Codec, Dialect } from "./dialect.ts";
import { dialectOf } from "./index.ts";
import { createUnknownReader } from "./unknown.ts";

/** A stream whose first frames are all in no dialect won't turn into one, except at a dialect's address. */
const MAX_FRAMES_SNIFFED = 16;

/** Learns a stream's dialect from its frames. Until then it reads those of a model as best it can. */
export class Sniffer {
  /** Both are set by the first frame that is in a dialect. */
  dialect: Dialect | undefined;
  codec: Codec | undefined;
  /** The stream is no model's, and needs no more reading. */
  hasGivenUp = false;
  /** Whether closing frames might have to follow the last whole one. */
  mayClose: boolean;
  private sniffed = 0;
  private readonly expectsDialect: boolean;
  private readonly readUnknown: ((event: Json) => void) | undefined;

  /** `onDelta` is missing where the request names no model. */
  constructor(expectsDialect: boolean, onDelta: OnDelta | undefined) {
    this.expectsDialect = this.mayClose = expectsDialect;
    this.readUnknown = onDelta && createUnknownReader(onDelta);
  }

  sniff(event: Json, payload: string): void {
    // A server may send any number of pings while the request waits in its queue.
    const mayTurn = this.sniffed++ < MAX_FRAMES_SNIFFED || (this.expectsDialect && this.readUnknown);
    if (mayTurn) this.dialect = event && dialectOf(event);
    else this.hasGivenUp = !this.readUnknown;
    this.codec = this.dialect?.openReply();
    this.mayClose = this.dialect !== undefined;
    if (!this.dialect) this.readUnknown?.(event ?? payload);
  }
}
