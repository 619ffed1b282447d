import Module, { createRequire } from "node:module";
import path from "node:path";
import type { Json } from "../../src/json/json.ts";
import { doesWithout } from "../../src/openclaw/releases.ts";
import { messageOf } from "../../src/util/errors.ts";
import type { Preload } from "./patch.ts";
import { disguise, type Reporter } from "./patch.ts";

type Load = (this: Module, file: string) => void;

/**
 * Hands over the exports of one of the gateway's CommonJS packages as it loads, before any importer has seen them.
 * Loading it here would cost every short command tens of milliseconds.
 */
export function whenLoaded(preload: Preload, report: Reporter, name: string, patch: (exports: Json) => void): void {
  const require = createRequire(path.join(preload.app, "package.json"));
  let entry: string | undefined;
  let isDone = false;
  const findEntry = (): string => (entry ??= require.resolve(name));

  function offer(file: string, module: Module | undefined): void {
    if (isDone || preload.successor) return;
    try {
      if (file !== findEntry()) return;
      isDone = true;
      patch(module?.exports);
      report.state("held");
    } catch (error) {
      isDone = true;
      report.state("failed", messageOf(error).split("\n")[0]);
    }
  }

  report.state("waiting");
  // Only a gateway reports, so only it pays to learn early that the package has gone.
  if (preload.runsGateway || preload.loader === "plugin") {
    if (doesWithout(preload.app, name)) {
      report.state("absent");
      return;
    }
    const loaded = require.cache[findEntry()];
    if (loaded?.loaded) offer(findEntry(), loaded);
  }
  const folder = `${path.sep}${path.basename(name)}${path.sep}`;
  const prototype = Module.prototype as Module & { load: Load };
  const { load } = prototype;
  prototype.load = disguise<Load>(function (file) {
    load.call(this, file);
    if (file.includes(folder)) offer(file, this);
  }, load);
}
