export { createLoopDetector, type DetectorOptions } from "./detect/detector.ts";
export type { Preset } from "./detect/presets.ts";
export type { Channel, LoopDetector, Verdict } from "./detect/verdict.ts";
export type { LoopEvent, RecoveryEvent } from "./events/types.ts";
export { type GuardOptions, guardFetch } from "./guard-fetch.ts";
export type { Policy } from "./reply/policy.ts";
