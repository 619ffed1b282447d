// The part of the guard that every `openclaw` command loads. It must stay small, so it loads the layers lazily.
import { createRequire } from "node:module";
import path from "node:path";
import { readCommandLine } from "../../src/openclaw/command-line.ts";
import { VERSION } from "../../src/util/version.ts";
import { createFaults, warn } from "../context/faults.ts";
import type { createLayers, Layers } from "../gateway/layers.ts";
import type { Origin } from "../gateway/runtime.ts";
import type { Preload } from "../patches/patch.ts";

export function createPreload(origin: Origin): Preload {
  let layers: Layers | undefined;
  let hasTried = false;

  function load(): Layers {
    const file = path.join(origin.folder, "layers.cjs");
    return (createRequire(file)(file) as { createLayers: typeof createLayers }).createLayers(preload);
  }

  const preload: Preload = {
    ...origin,
    ...readCommandLine(process.argv.slice(2)),
    version: VERSION,
    folders: {},
    patches: {},
    layers() {
      if (preload.successor) return undefined;
      if (!hasTried) {
        hasTried = true;
        layers = preload.failOpen("runtime", load);
      }
      return layers;
    },
    ...createFaults((part, cause) => {
      warn(`${part} failed, and the gateway goes on without it: ${cause}`);
      preload.layers()?.context.audit({ event: "fault", part, cause });
    }),
  };
  return preload;
}
