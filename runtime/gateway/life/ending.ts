import fs from "node:fs";
import path from "node:path";
import { unlessMissing } from "../../../src/errors.ts";
import type { FatalEvent } from "../../../src/store/watch-events.ts";

/** What is known of a process as it exits. */
export interface Ending {
  code: number;
  cause?: "uncaught_exception" | "unhandled_rejection";
  /** It has started itself again as a child, and only passes on that child's status. */
  isLauncher: boolean;
  /** The script that it was started with. */
  entry?: string;
  handler?: string;
}

/** How a shell, and OpenClaw, say that HUP, INT, PIPE or TERM ended a command. */
const INTERRUPTED = [129, 130, 141, 143];

/** A program of someone else's may import OpenClaw as a library, and with it the guard. */
export function isOpenClawEntry(entry: string | undefined): boolean {
  const file = entry && (unlessMissing(() => fs.realpathSync(entry)) ?? entry);
  if (!file || path.basename(file) === "openclaw.mjs") return Boolean(file);
  return /dist.(index|entry)\.m?js$/.test(file) && fs.existsSync(path.join(file, "..", "..", "openclaw.mjs"));
}

/** Nothing for an end that is no failure, or that another process reports. */
export function reasonFor({ code, cause, isLauncher }: Ending, isGateway: boolean): FatalEvent["reason"] | undefined {
  if (code === 0 || INTERRUPTED.includes(code)) return undefined;
  if (cause || isLauncher) return cause;
  return isGateway ? "gateway_failure" : "cli_failure";
}
