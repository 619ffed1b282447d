import type { Crash, FatalEvent } from "../../../src/events/kinds/host.ts";

/** What is known of a process as it exits. */
export interface ProcessEnding {
  code: number;
  cause?: Crash;
  /** It has respawned itself as a child, and only passes on that child's exit status. */
  isLauncher: boolean;
  /** The script that it was started with. */
  entry?: string;
  handler?: string;
}

/** The exit statuses for SIGHUP, SIGINT, SIGPIPE and SIGTERM: 128 plus the signal's number, as in a shell. */
const INTERRUPTED = [129, 130, 141, 143];

/** Returns nothing if the exit is not a failure, or if another process reports it. */
export function reasonFor(
  { code, cause, isLauncher }: ProcessEnding,
  isGateway: boolean,
): FatalEvent["reason"] | undefined {
  if (code === 0 || INTERRUPTED.includes(code)) return undefined;
  if (cause || isLauncher) return cause;
  return isGateway ? "gateway_failure" : "cli_failure";
}
