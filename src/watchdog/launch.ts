// How to start the watchdog's bundle. The gateway and the `llm-stream-guard watchdog` command both do that.
export const WATCHDOG_BUNDLE = "watchdog.cjs";

/** The watchdog is nearly always idle, so it saves memory: no JIT, no helper threads in V8, and a small heap. */
const SAVES_MEMORY = ["--no-opt", "--no-sparkplug", "--single-threaded", "--optimize-for-size"];
export const WATCHDOG_NODE_FLAGS = [...SAVES_MEMORY, "--max-semi-space-size=1", "--expose-gc"];

export const canWatch = (platform: string): boolean => platform === "linux" || platform === "darwin";

/** What the watchdog can't do on a platform, if anything. */
export function platformLimits(platform: string): string | undefined {
  if (platform === "linux") return undefined;
  return canWatch(platform)
    ? "macOS shows too little for a kill, so a process is at most contained, and memory has no redline. No Mac has run this watchdog yet."
    : `The watchdog is off on ${platform}: it needs Linux or macOS. The other layers still work.`;
}
