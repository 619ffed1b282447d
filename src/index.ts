export { createLoopDetector, type DetectorOptions } from "./loop/detector.ts";
export type { Preset } from "./loop/presets.ts";
export type { Channel, LoopDetector, Verdict } from "./loop/verdict.ts";
