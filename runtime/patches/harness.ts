// Codex and the Claude CLI are children of the gateway, and talk to it through their pipes.
import { ChildProcess } from "node:child_process";
import { type ChildSpawn, envOf, envPairsOf } from "./child-process.ts";
import { disguise, type Patch } from "./patch.ts";

const PART = "the harness patch";
const MAY_BE_HARNESS = /^(app-server|--output-format(=.*)?)$/;

export const harness: Patch = {
  name: "harness",
  layer: "breaker",
  apply(preload, report) {
    const prototype = ChildProcess.prototype as ChildProcess & { spawn: ChildSpawn };
    const { spawn } = prototype;
    prototype.spawn = disguise<ChildSpawn>(function (options) {
      const guarded = preload.failOpen(PART, () => {
        const { args: argv = [], envPairs = [] } = options;
        if (!argv.some((arg) => MAY_BE_HARNESS.test(arg))) return undefined;
        return preload.layers()?.routes.guardHarness({ argv, env: envOf(envPairs) }, report.saw);
      });
      if (!guarded) return spawn.call(this, options);
      const result = spawn.call(this, { ...options, args: guarded.argv, envPairs: envPairsOf(guarded.env) });
      const { stdin, stdout } = this;
      if (stdin && stdout) preload.failOpen(PART, () => guarded.join({ stdin, stdout }));
      return result;
    }, spawn);
    report.state("held");
  },
};
