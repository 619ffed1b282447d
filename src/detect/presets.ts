export const PRESETS = ["careful", "balanced", "eager", "ratio"] as const;
export type Preset = (typeof PRESETS)[number];

export const DEFAULT_PRESET = "balanced" satisfies Preset;

/** The presets other than `ratio` differ only in how long every leash is. */
export const PRESET_LEASHES = { careful: 2, balanced: 1, eager: 0.7 };
