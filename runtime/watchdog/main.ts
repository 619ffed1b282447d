// The watchdog's process: `watchdog.cjs STATE [--starter PID | --once | --left-behind | --call NAME [--linger]]`.
// Only a gateway, the command and the watchdog itself start it.
import fs from "node:fs";
import { parseArgs } from "node:util";
import { setUninstallTest } from "../../src/store/uninstalled.ts";
import { startOf } from "../../src/system/identity.ts";
import { messageOf } from "../../src/util/errors.ts";
import { printableJson } from "../../src/util/printable.ts";
import { warn } from "../context/faults.ts";
import { leftBehindIn } from "./left-behind.ts";
import { createLinux } from "./linux.ts";
import { createMacos } from "./macos.ts";
import { runRounds } from "./rounds.ts";
import { runHandler } from "./run-handler.ts";
import { survey } from "./survey.ts";
import { createWatchdog } from "./watchdog.ts";

async function main(): Promise<void> {
  const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
  const options = { once: flag, "left-behind": flag, starter: text, call: text, linger: flag };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (!positionals[0]) throw new Error("run it with `llm-stream-guard watchdog`");
  setUninstallTest(() => !fs.existsSync(__filename));
  const system = process.platform === "darwin" ? createMacos() : createLinux();
  const watchdog = createWatchdog(positionals[0], __filename, system, !values.starter);
  if (values.once) return console.log((await survey(watchdog)).join("\n"));
  if (values["left-behind"]) return console.log(printableJson(leftBehindIn(watchdog, watchdog.sampler.sample())));
  if (values.call) return runHandler(watchdog.context, values.call, values.linger === true);
  const stop = new AbortController();
  // A stop signal lets a kill that is under way finish first.
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(name, () => stop.abort());
  const pid = Number(values.starter);
  await runRounds(watchdog, stop.signal, pid ? { pid, start: startOf(pid) ?? "gone" } : undefined);
}

// Its stderr is a pipe to the gateway, which may die first.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
main().catch((error) => {
  warn(`the watchdog failed: ${messageOf(error)}`);
  process.exitCode = 1;
});
