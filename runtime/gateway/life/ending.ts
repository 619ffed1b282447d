import type { Crash, FatalEvent } from "../../../src/events/kinds/host.ts";

/** What is known of a process as it exits. */
export interface ProcessEnding {
  code: number;
  cause?: Crash;
  /** It has started itself again as a child, and only passes on that child's status. */
  isLauncher: boolean;
  /** The script that it was started with. */
  entry?: string;
  handler?: string;
}

/** How a shell, and OpenClaw, say that HUP, INT, PIPE or TERM ended a command. */
const INTERRUPTED = [129, 130, 141, 143];

/** Nothing for an end that is no failure, or that another process reports. */
export function reasonFor(
  { code, cause, isLauncher }: ProcessEnding,
  isGateway: boolean,
): FatalEvent["reason"] | undefined {
  if (code === 0 || INTERRUPTED.includes(code)) return undefined;
  if (cause || isLauncher) return cause;
  return isGateway ? "gateway_failure" : "cli_failure";
}
