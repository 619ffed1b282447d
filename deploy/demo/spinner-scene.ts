import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findWorkspace } from "../../src/openclaw/workspaces.ts";
import { incidentsFolder } from "../../src/store/incidents.ts";
import { canWatch } from "../../src/watchdog/launch.ts";
import { runtimeFolder } from "../install/inject.ts";
import type { Scene } from "./stage.ts";

/** The spinner gives up by itself: soon where nothing can stop it, and late where a slow machine may need the time. */
const SPIN_SECONDS = { unguarded: 2, guarded: 20 };

/** Runs two busy commands as the gateway's `exec` tool would: a shell's endless loop, and a healthy computation. */
const AGENT = `import { spawn } from "node:child_process";
const exec = (program, ...args) => new Promise((resolve) => {
  const began = Date.now();
  const child = spawn(program, args, { env: { ...process.env, OPENCLAW_SHELL: "exec" } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => { output += chunk; });
  child.on("close", (_, signal) => resolve({ output, signal, seconds: (Date.now() - began) / 1000 }));
});
export default (seconds) => Promise.all([
  exec("bash", "-c", "while ((SECONDS < " + seconds + ")); do :; done"),
  exec(process.execPath, "-e", "for (const end = Date.now() + 2500; Date.now() < end; ); console.log(42)"),
]);`;

export const spinnerScene: Scene = {
  title: "Two commands hog the CPU (the limit is 1 s here, and 15 s by default)",
  settings: { watchdog: { sampleSeconds: 0.2, poisonPill: { seconds: 1 } } },
  async play(stage) {
    if (process.platform !== "linux") {
      return { rows: [["a shell's endless loop", canWatch(process.platform) ? "macOS never kills" : "needs Linux"]] };
    }
    const isGuarded = fs.existsSync(runtimeFolder(stage.app));
    const seconds = SPIN_SECONDS[isGuarded ? "guarded" : "unguarded"];
    const [spinner, worker] = await stage.run(AGENT, seconds, { asGateway: true });
    // The incident is written once the whole tree is known to be gone.
    const folder = incidentsFolder(findWorkspace(stage.state, {}));
    const incidents = (): number => (fs.existsSync(folder) ? fs.readdirSync(folder).length : 0);
    for (let tries = 0; spinner.signal && incidents() === 0 && tries < 100; tries++) await sleep(50);
    const isContained = worker.output.includes("contained");
    return {
      rows: [
        ["a silent computation", worker.signal ? "was killed" : `finishes${isContained ? ", at low priority" : ""}`],
        [
          "a shell's endless loop",
          spinner.signal ? `killed after ${spinner.seconds.toFixed(1)} s` : "is never stopped",
        ],
        ["the agent's memory", incidents() > 0 ? "has an incident file" : "has no word of it"],
      ],
      shown: spinner.output.trim() || undefined,
    };
  },
};
