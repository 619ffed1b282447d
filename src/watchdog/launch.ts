// What the gateway and the command both need to know to run the watchdog's bundle.
export const WATCHDOG_BUNDLE = "watchdog.cjs";

/** The watchdog is idle nearly always, so it does without V8's compilers and a large young heap. */
export const WATCHDOG_NODE_FLAGS = ["--no-opt", "--no-sparkplug", "--max-semi-space-size=1", "--expose-gc"];

export const canWatch = (platform: string): boolean => platform === "linux" || platform === "darwin";

/** What the watchdog can't do on a platform, if anything. */
export function platformLimits(platform: string): string | undefined {
  if (platform === "linux") return undefined;
  return canWatch(platform)
    ? "macOS shows too little for a kill, so a process is at most contained, and memory has no redline. No Mac has run this watchdog yet."
    : `The watchdog is off on ${platform}: it needs Linux or macOS. The other layers still work.`;
}
