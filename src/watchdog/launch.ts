// What the gateway and the command both need to know to run the watchdog's bundle.
export const WATCHDOG_BUNDLE = "watchdog.cjs";

/** The watchdog is idle nearly always, so it does without the optimising compiler and a large young heap. */
export const WATCHDOG_NODE_FLAGS = ["--no-opt", "--max-semi-space-size=1", "--expose-gc"];

export const canWatch = (platform: string): boolean => platform === "linux" || platform === "darwin";

/** What the watchdog can't do on a platform, if anything. */
export function platformLimits(platform: string): string | undefined {
  if (platform === "linux") return undefined;
  return canWatch(platform)
    ? "macOS shows too little for a kill, so poison-pill and memory-leak only report, and memory has no redline. No Mac has run this watchdog yet."
    : `The watchdog is off on ${platform}: it needs Linux or macOS. The other layers still work.`;
}
