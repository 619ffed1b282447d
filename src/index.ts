export { type CappedResult, type CapToolOptions, capToolResult, type UncutResult } from "./cap-tool-result.ts";
export { createLoopDetector, type DetectorOptions } from "./detect/detector.ts";
export type { Preset } from "./detect/presets.ts";
export { createStuckDetector, type StuckDetector, type StuckOptions } from "./detect/stuck/detector.ts";
export type { RunCall, RunStep, StuckVerdict } from "./detect/stuck/step.ts";
export type { Channel, LoopDetector, Verdict } from "./detect/verdict.ts";
export { type GuardOptions, guardFetch } from "./guard-fetch.ts";
export type { LoopEvent, RecoveryEvent } from "./reply/events.ts";
export type { Policy } from "./reply/policy.ts";
