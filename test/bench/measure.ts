export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

export async function wallMs(job) {
  const began = performance.now();
  await job();
  return performance.now() - began;
}

export async function cpuMs(job) {
  const before = process.cpuUsage();
  await job();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Runs both jobs by turns, so that a change in the machine's load meets both, and returns the medians. */
export async function compare({ baseline, subject, rounds = 9, clock = wallMs }) {
  await baseline();
  await subject();
  const times = { baseline: [], subject: [] };
  for (let round = 0; round < rounds; round++) {
    times.baseline.push(await clock(baseline));
    times.subject.push(await clock(subject));
  }
  return { baseline: median(times.baseline), subject: median(times.subject) };
}

const short = (number) => Number(number.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 4 });
const against = (value, target) =>
  target === undefined ? "" : `, target ${short(target)}: ${value <= target ? "met" : "MISSED"}`;

export function printRatio(name, { baseline, subject }, { target, unit = "ms" } = {}) {
  const ratio = subject / baseline;
  console.log(
    `  ${name}: ${ratio.toFixed(2)}x (${short(subject)} / ${short(baseline)} ${unit})${against(ratio, target)}`,
  );
}

export function printAmount(name, amount, { target, unit }) {
  console.log(`  ${name}: ${short(amount)} ${unit}${against(amount, target)}`);
}
