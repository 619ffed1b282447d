// A running process keeps the guard's code after `uninstall` has removed its files. This switch then makes the
// settings read as `off` and the stores write nothing. It is on globalThis because one process loads several bundles.
const TEST = Symbol.for("llm-stream-guard.isUninstalled");
const shared = globalThis as { [TEST]?: () => boolean };

/** The answer is never cached: one late write would bring back the folder that `--purge` has just removed. */
export const isUninstalled = (): boolean => shared[TEST]?.() ?? false;

export function setUninstallTest(test: () => boolean): void {
  shared[TEST] = test;
}
