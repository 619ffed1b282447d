import { isOpen } from "../../src/store/gateway-starts.ts";
import { leftBehindRecord } from "../../src/store/kinds.ts";
import { orNothing } from "../../src/util/errors.ts";
import { type LeftBehind, leftBehind, orphansIn } from "../../src/watchdog/left-behind.ts";
import type { AgentProcess, Sample } from "../../src/watchdog/sample.ts";
import type { Watchdog } from "./watchdog.ts";

const MAX_STORED = 1000;

function orphansOf({ runs }: Watchdog, { commands }: Sample): AgentProcess[] {
  const gateways = runs().flatMap((start) => (isOpen(start) ? start.pid : []));
  return orphansIn(commands, gateways);
}

export const leftBehindIn = (watchdog: Watchdog, sample: Sample): LeftBehind[] =>
  leftBehind(orphansOf(watchdog, sample), sample.measured, Date.now());

/** Makes a function that stores, whenever they change, the processes that finished commands have left. */
export function watchLeftBehind(watchdog: Watchdog): (sample: Sample) => void {
  let recorded: string | undefined;
  return (sample) => {
    const orphans = orphansOf(watchdog, sample).map(({ pid, start, commandId }) => ({ pid, start, commandId }));
    if (JSON.stringify(orphans) === recorded) return;
    recorded = JSON.stringify(orphans);
    // A failure here only affects a listing, and an unwritable store is reported elsewhere.
    orNothing(() => leftBehindRecord.write(watchdog.state, { processes: orphans.slice(0, MAX_STORED) }));
  };
}
