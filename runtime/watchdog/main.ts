// The watchdog's process: `watchdog.cjs STATE [--once | --starter PID]`. A gateway or the command starts it.
import { parseArgs } from "node:util";
import { messageOf } from "../../src/errors.ts";
import { startOf } from "../../src/store/identity.ts";
import { warn } from "../host.ts";
import { createLinux } from "./linux.ts";
import { createMacos } from "./macos.ts";
import { patrol } from "./patrol.ts";
import { takePost } from "./post.ts";
import { survey } from "./survey.ts";

async function main(): Promise<void> {
  const options = { once: { type: "boolean" }, starter: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (!positionals[0]) throw new Error("run it with `llm-stream-guard watchdog`");
  const post = takePost(positionals[0], process.platform === "darwin" ? createMacos() : createLinux());
  if (values.once) return console.log((await survey(post)).join("\n"));
  const stop = new AbortController();
  // A kill that has begun is finished first.
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(name, () => stop.abort());
  const pid = Number(values.starter);
  await patrol(post, __filename, stop.signal, pid ? { pid, start: startOf(pid) ?? "gone" } : undefined);
}

// Its stderr is a pipe to the gateway, which may die first.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
main().catch((error) => {
  warn(`the watchdog failed: ${messageOf(error)}`);
  process.exitCode = 1;
});
