// The soak's verdicts, one line each.
import { setTimeout as sleep } from "node:timers/promises";

const MAX_SHOWN = 5;
const counts = { passed: 0, failed: 0, skipped: 0 };

function print(verdict, text) {
  counts[verdict]++;
  console.log(`  ${verdict === "failed" ? "FAILED " : verdict.padEnd(7)} ${text}`);
}

/** `flaws` are what speaks against the claim. Those that are false or missing don't count. */
export function check(claim, flaws) {
  const found = flaws.filter(Boolean);
  print(found.length > 0 ? "failed" : "passed", claim);
  for (const flaw of found.slice(0, MAX_SHOWN)) console.log(`            ${String(flaw).slice(0, 400)}`);
  if (found.length > MAX_SHOWN) console.log(`            and ${found.length - MAX_SHOWN} more`);
  if (found.length > 0) process.exitCode = 1;
}

/** For results that each have a `flaw` or none. A claim about nothing fails. */
export function checkEach(claim, results) {
  const flaws = results.map(({ name, flaw }) => flaw && `${name}: ${flaw}`);
  check(`${results.length.toLocaleString("en-US")} ${claim}`, [results.length === 0 && "there were none", ...flaws]);
}

export const skip = (claim, why) => print("skipped", `${claim}: ${why}`);

export const summary = () =>
  Object.entries(counts)
    .map(([verdict, count]) => `${count} ${verdict}`)
    .join(", ");

/** Returns the probe's first true value, or its last once the time is up. */
export async function eventually(probe, seconds = 20) {
  for (const end = performance.now() + 1000 * seconds; ; await sleep(50)) {
    const value = await probe();
    if (value || performance.now() > end) return value;
  }
}
