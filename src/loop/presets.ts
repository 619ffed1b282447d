export const PRESETS = ["ratio"] as const;
export type Preset = (typeof PRESETS)[number];
