export { createLoopDetector, type DetectorOptions } from "./detect/detector.ts";
export type { Preset } from "./detect/presets.ts";
export type { Channel, LoopDetector, Verdict } from "./detect/verdict.ts";
export type { LoopEvent, RecoveryEvent } from "./events/loop.ts";
export type { Policy } from "./layers/loops/policy.ts";
export { createStuckDetector, type StuckDetector, type StuckOptions } from "./layers/stuck/detector.ts";
export type { RunCall, RunStep, StuckVerdict } from "./layers/stuck/step.ts";
export { type CappedResult, type CapToolOptions, capToolResult, type UncutResult } from "./library/cap-tool-result.ts";
export { type GuardOptions, guardFetch } from "./library/guard-fetch.ts";
