import fs from "node:fs";

/** A changed file is noticed this soon, at the price of one `stat`. */
const RECHECK_MS = 1000;

function stampOf(file: string): string {
  try {
    const { ino, size, ctimeMs } = fs.statSync(file);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return "none";
  }
}

/** A value that is loaded again only when a file has changed. `load` names each file before it reads it. */
export function live<T>(load: (follow: (file: string) => void) => T): () => T {
  const stamps = new Map<string, string>();
  let value: T;
  let checkedAt = Number.NEGATIVE_INFINITY;
  return () => {
    if (performance.now() - checkedAt < RECHECK_MS) return value;
    checkedAt = performance.now();
    if (stamps.size > 0 && [...stamps].every(([file, stamp]) => stampOf(file) === stamp)) return value;
    stamps.clear();
    value = load((file) => stamps.set(file, stampOf(file)));
    return value;
  };
}
