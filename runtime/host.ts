// The part of the guard that every `openclaw` command loads. It must stay small: the rest comes on first need.
import { createRequire } from "node:module";
import path from "node:path";
import { printable } from "../src/printable.ts";
import { type CommandLine, readCommandLine } from "../src/settings/command-line.ts";
import type { PatchReport } from "../src/store/gateways.ts";
import { VERSION } from "../src/version.ts";
import { createFaults, type Faults } from "./faults.ts";
import type { createLayers, Layers } from "./layers.ts";

export interface Origin {
  /** The OpenClaw install. */
  app: string;
  /** Where the runtime's bundles are. */
  folder: string;
  loader: "block" | "plugin";
}

export interface Host extends Origin, CommandLine, Faults {
  version: string;
  /** Set when a newer runtime has taken over. This one's patches then do nothing of their own. */
  successor?: Host;
  patches: Record<string, PatchReport>;
  /** Called after a change to `patches`. */
  onReport?: () => void;
  /** The rest of the guard. Missing when it can't be loaded, or after a handover. */
  layers(): Layers | undefined;
}

export function warn(message: string): void {
  // Unlike a bare write, console.error survives a closed stderr.
  console.error(`[LLM Stream Guard] ${printable(message)}`);
}

export function createHost(origin: Origin): Host {
  let layers: Layers | undefined;
  let hasTried = false;

  function load(): Layers {
    const file = path.join(origin.folder, "layers.cjs");
    return (createRequire(file)(file) as { createLayers: typeof createLayers }).createLayers(host);
  }

  const host: Host = {
    ...origin,
    ...readCommandLine(process.argv.slice(2)),
    version: VERSION,
    patches: {},
    layers() {
      if (host.successor) return undefined;
      if (!hasTried) {
        hasTried = true;
        layers = host.failOpen("runtime", load);
      }
      return layers;
    },
    ...createFaults((part, cause) => {
      warn(`${part} failed, and the gateway goes on without it: ${cause}`);
      host.layers()?.context.audit({ event: "fault", part, cause });
    }),
  };
  return host;
}
