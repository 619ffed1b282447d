/** A log gets a line now and then; a terminal gets one line that is rewritten. */
const EVERY_MS = { terminal: 500, log: 5000 };

/** Shows on standard error that a long run is alive. A short one shows nothing. */
export function createProgress(describe: () => string): { tick(): void; clear(): void } {
  const { stderr } = process;
  const everyMs = stderr.isTTY ? EVERY_MS.terminal : EVERY_MS.log;
  let shownAt = performance.now();
  let isShown = false;
  function clear(): void {
    if (isShown) stderr.write("\r\x1b[K");
    isShown = false;
  }
  function tick(): void {
    if (performance.now() - shownAt < everyMs) return;
    shownAt = performance.now();
    clear();
    stderr.write(stderr.isTTY ? describe().slice(0, (stderr.columns || 80) - 1) : `${describe()}\n`);
    isShown = stderr.isTTY;
  }
  return { tick, clear };
}
