export const MODES = ["on", "observe", "off"] as const;
export type Mode = (typeof MODES)[number];

/** Where the environment, the file and a layer disagree, the one that does least wins. */
export const gentlest = (...modes: Mode[]): Mode =>
  modes.includes("off") ? "off" : modes.includes("observe") ? "observe" : "on";
