import type { CommandLine } from "../../src/openclaw/command-line.ts";
import type { PatchReport } from "../../src/store/gateway-starts.ts";
import type { Faults } from "../context/faults.ts";

export interface Origin {
  /** The OpenClaw install. */
  app: string;
  /** Where the runtime's bundles are. */
  folder: string;
  loader: "block" | "plugin";
}

/** One version of the guard, in one `openclaw` process. */
export interface Runtime extends Origin, CommandLine, Faults {
  version: string;
  /** Set when a newer runtime has taken over. This one's patches then do nothing of their own. */
  successor?: Runtime;
  /** Set where the plugin alone has loaded the guard, which is then off while the plugin is disabled. */
  solePlugin?: "enabled" | "disabled";
  /** The runtime folder of each loader that has asked for the guard in this process. */
  folders: Partial<Record<Origin["loader"], string>>;
  patches: Record<string, PatchReport>;
  /** Called after a change to `patches`. */
  onReport?: () => void;
}
