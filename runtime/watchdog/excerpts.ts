import { spawn } from "node:child_process";
import { codeOf } from "../../src/errors.ts";
import type { Excerpt } from "../../src/watchdog/incident.ts";

const LINES = 8;
const TIMEOUT_MS = 2000;
/** The kernel's log can be megabytes, of which only the end is wanted. */
const KEPT_CHARS = 16_384;

/** Never rejects, and never waits past its time, even for a program that can't be killed. */
export function excerpt(source: string, args: string[], timeoutMs = TIMEOUT_MS): Promise<Excerpt> {
  return new Promise((resolve) => {
    const child = spawn(source, args, { stdio: ["ignore", "pipe", "pipe"] });
    const text = { stdout: "", stderr: "" };
    const finish = (lack?: string): void => {
      clearTimeout(timer);
      const lines = text.stdout.split("\n").filter(Boolean).slice(-LINES);
      resolve({ source, lines, lack: lack ?? (lines.length === 0 ? "it had nothing to show" : undefined) });
    };
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      finish(`it took over ${timeoutMs / 1000} s`);
    }, timeoutMs);
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (chunk: string) => {
        const all = text[name] + chunk;
        // Half a line could be the rest of a secret, without the name that gives it away.
        text[name] = all.length > KEPT_CHARS ? all.slice(-KEPT_CHARS).replace(/^[^\n]*/, "") : all;
      });
    }
    child.on("error", (error) => finish(codeOf(error) === "ENOENT" ? "it is not installed" : "it could not be run"));
    child.on("close", (code) => {
      const isForbidden = /permi(ssion|tted)/i.test(text.stderr);
      finish(code === 0 ? undefined : isForbidden ? "this user may not read it" : `it failed with status ${code}`);
    });
  });
}

/** Warnings and worse only: a service's ordinary output is in the journal too, and may hold a conversation. */
export const systemExcerpts = (): Promise<Excerpt[]> =>
  Promise.all([
    excerpt("journalctl", ["--no-pager", "--quiet", "--priority=warning", "--since=-10min", `--lines=${LINES}`]),
    excerpt("dmesg", []),
  ]);
