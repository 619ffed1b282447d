// The meter's work on the disk. It runs from one timer, a step at a time, and never on the path of a request.
import { onExit } from "../../system/on-exit.ts";
import { catching } from "../../util/errors.ts";
import type { Books } from "./limits.ts";

/** With the write itself, this keeps within the 2 s in which a pause must arrive and spend must be stored. */
const TICK_MS = 1000;
/** How often the ledger is read again for what other processes have spent, while there are requests and while not. */
const BUSY_REFRESH_MS = 60_000;
const IDLE_REFRESH_MS = 3_600_000;

export interface Upkeep {
  /** There has been a request. */
  touch(): void;
  /** Settles once all that is counted so far is stored, and the pauses are read. It never rejects. */
  tick(options?: { refreshes?: boolean }): Promise<void>;
  stop(): void;
}

interface UpkeepHooks {
  /** Follows each new reading of the ledger. */
  afterRefresh(): Promise<void>;
  /** Never throws. */
  onFailure(error: unknown): void;
}

export function startUpkeep({ meter, records }: Books, { afterRefresh, onFailure }: UpkeepHooks): Upkeep {
  let refreshedAt = performance.now();
  let isBusy = false;
  /** Each is its own chain, so that a slow reading of the ledger can't hold up a pause. */
  const chains = { pauses: Promise.resolve(), ledger: Promise.resolve() };
  const waiting = { pauses: 0, ledger: 0 };

  function enqueue(chain: keyof typeof chains, ...steps: (() => unknown)[]): Promise<void> {
    waiting[chain]++;
    chains[chain] = chains[chain].then(async () => {
      for (const step of steps) await (async () => step())().catch(onFailure);
      waiting[chain]--;
    });
    return chains[chain];
  }

  async function refresh(): Promise<void> {
    [refreshedAt, isBusy] = [performance.now(), false];
    await meter.refresh();
    await afterRefresh();
  }

  const keepPauses = () =>
    enqueue(
      "pauses",
      () => records.save(),
      () => records.follow(),
    );
  const keepLedger = (refreshes = false) =>
    enqueue(
      "ledger",
      () => meter.save(),
      () => refreshes && refresh(),
    );

  function onTick(): void {
    const isStale = performance.now() - refreshedAt >= (isBusy ? BUSY_REFRESH_MS : IDLE_REFRESH_MS);
    if (waiting.pauses === 0) keepPauses();
    if (waiting.ledger === 0) keepLedger(isStale);
  }
  const timer = setInterval(catching(onFailure, onTick), TICK_MS).unref();

  function saveAtExit(): void {
    meter.saveSync();
    records.save();
  }
  const cancelSaveAtExit = onExit(catching(onFailure, saveAtExit));

  return {
    touch() {
      isBusy = true;
    },
    async tick({ refreshes } = {}) {
      await Promise.all([keepPauses(), keepLedger(refreshes)]);
    },
    stop() {
      clearInterval(timer);
      cancelSaveAtExit();
    },
  };
}
