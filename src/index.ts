export { createLoopDetector, type DetectorOptions } from "./loop/detector.ts";
export type { Preset } from "./loop/presets.ts";
export type { Channel, LoopDetector, Verdict } from "./loop/verdict.ts";
export type { LoopEvent, RecoveryEvent } from "./store/events.ts";
export { guardFetch } from "./stream/guard-fetch.ts";
export type { GuardOptions, Policy } from "./stream/options.ts";
