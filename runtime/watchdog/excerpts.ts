import { type ExecFileException, execFile } from "node:child_process";
import type { Excerpt } from "../../src/watchdog/incident.ts";

const LINES = 8;
const TIMEOUT_MS = 2000;
/** The kernel's log holds at most 32 MB (CONFIG_LOG_BUF_SHIFT is 25 at most), and dmesg adds time stamps. */
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

function whyItFailed(error: ExecFileException, stderr: string, timeoutMs: number): string {
  if (error.name === "AbortError") return `it took over ${timeoutMs / 1000} s`;
  if (typeof error.code === "string") return error.code === "ENOENT" ? "it is not installed" : "it could not be run";
  return /permi(ssion|tted)/i.test(stderr) ? "this user may not read it" : `it failed with status ${error.code}`;
}

/** Returns a program's last lines, and never rejects. Unlike `timeout`, `signal` doesn't wait for a hung program. */
export const excerpt = (source: string, args: string[], timeoutMs = TIMEOUT_MS): Promise<Excerpt> =>
  new Promise((resolve) => {
    const signal = AbortSignal.timeout(timeoutMs);
    execFile(source, args, { signal, killSignal: "SIGKILL", maxBuffer: MAX_OUTPUT_BYTES }, (error, stdout, stderr) => {
      const lines = stdout.split("\n").filter(Boolean).slice(-LINES);
      const whyMissing = lines.length === 0 ? "it had nothing to show" : undefined;
      resolve({ source, lines, whyMissing: error ? whyItFailed(error, stderr, timeoutMs) : whyMissing });
    });
  });

/** Warnings and worse only: a service's ordinary output is in the journal too, and may hold a conversation. */
export const systemExcerpts = (): Promise<Excerpt[]> =>
  Promise.all([
    excerpt("journalctl", ["--no-pager", "--quiet", "--priority=warning", "--since=-10min", `--lines=${LINES}`]),
    excerpt("dmesg", []),
  ]);
