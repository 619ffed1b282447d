// Decides when the owner is told. The same trouble is told once, and then as a count, at longer and longer intervals.
import { type AuditEntry, troubleOf } from "../events/events.ts";
import { troubleRecords } from "../store/kinds.ts";
import { orNothing } from "../util/errors.ts";

const HOUR_MS = 3_600_000;
/** The least time after the first message, the second, and so on. The last goes on repeating. */
const INTERVALS_MS = [0.5, 2, 8, 24].map((hours) => hours * HOUR_MS);
/** A trouble that has stayed away this long is new again. It is over a day, so that a daily job's is counted. */
const FORGET_AFTER_MS = 48 * HOUR_MS;
/** What could not be delivered is kept this long. */
const KEEP_UNTOLD_MS = 7 * 24 * HOUR_MS;
/** Below the store's limit, so that the store drops none on its own. */
const MAX_TROUBLES = 300;

/** Times are in milliseconds since 1970. */
export interface Trouble {
  key: string;
  /** The latest of its events. */
  entry: AuditEntry;
  firstAt: number;
  times: number;
  /** How many of those times the owner knows of, from how many messages, and when the last went out. */
  timesTold: number;
  messages: number;
  toldAt: number;
}

const timeOf = ({ entry }: Trouble): number => Date.parse(entry.time);
const isUntold = ({ times, timesTold }: Trouble): boolean => times > timesTold;
const intervalOf = ({ messages }: Trouble): number => INTERVALS_MS[Math.min(messages, INTERVALS_MS.length) - 1] ?? 0;

/** Only the gateway has one. It is stored for the next start, and works on from memory while the store can't be written. */
export class Troubles {
  private readonly all = new Map<string, Trouble>();

  constructor(private readonly state: string) {
    for (const key of orNothing(() => troubleRecords.keys(state)) ?? []) {
      const trouble = orNothing(() => troubleRecords.read(state, key)) as Trouble | undefined;
      if (trouble) this.all.set(trouble.key, trouble);
    }
  }

  add(entry: AuditEntry): void {
    const [key, firstAt] = [troubleOf(entry), Date.parse(entry.time)];
    this.forgetOld(firstAt);
    const earlier = this.all.get(key) ?? { key, firstAt, times: 0, timesTold: 0, messages: 0, toldAt: 0 };
    this.save({ ...earlier, entry, times: earlier.times + 1 });
  }

  /** The oldest that is to be told now. A clock that was set back must not keep it for the length of the jump. */
  due(now: number): Trouble | undefined {
    this.forgetOld(now);
    return [...this.all.values()]
      .filter((trouble) => isUntold(trouble) && Math.abs(now - trouble.toldAt) >= intervalOf(trouble))
      .sort((a, b) => timeOf(a) - timeOf(b))[0];
  }

  markTold(trouble: Trouble, now: number): void {
    this.save({ ...trouble, timesTold: trouble.times, messages: trouble.messages + 1, toldAt: now });
  }

  private forgetOld(now: number): void {
    for (const trouble of this.all.values()) {
      if (now - timeOf(trouble) > (isUntold(trouble) ? KEEP_UNTOLD_MS : FORGET_AFTER_MS)) this.remove(trouble);
    }
    if (this.all.size < MAX_TROUBLES) return;
    const [least] = [...this.all.values()].sort((a, b) => +isUntold(a) - +isUntold(b) || timeOf(a) - timeOf(b));
    if (least) this.remove(least);
  }

  private save(trouble: Trouble): void {
    this.all.set(trouble.key, trouble);
    orNothing(() => troubleRecords.write(this.state, trouble.key, trouble));
  }

  private remove({ key }: Trouble): void {
    this.all.delete(key);
    orNothing(() => troubleRecords.remove(this.state, key));
  }
}
