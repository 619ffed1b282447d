// The spinners that can't be healthy work, and so are not worth containing.

import { isPump, isShell } from "./programs.ts";
import { writesCeaselessly } from "./progress.ts";
import type { Evidence, Span, Waste } from "./rules.ts";
import type { AgentProcess, Measured, MeasuredCommand } from "./sample.ts";

/** One that a shell's `&`, `nohup` or `setsid` started was meant to outlive its command. Node undoes the first two. */
const isAbandoned = (process: AgentProcess, { record }: MeasuredCommand): boolean =>
  Boolean(record?.wasKilled) &&
  !record?.hasBackgroundJob &&
  !process.ignoresHangUp &&
  (process.session !== process.pid || process.pid === record?.pid);

/** `span` is the process's own. `burners` are those that the evidence is about: it alone, or several of its command. */
export function wasteOf(
  { process, usage }: Measured,
  span: Span,
  burners: Measured[],
  evidence: Evidence,
  command: MeasuredCommand,
): Waste | undefined {
  const { first, last } = span;
  const isByItself = last.ranMs - first.ranMs > last.childMs - first.childMs;
  if (isShell(process) && isByItself && (!evidence.isOfCommand || writesCeaselessly(first, last))) return "shell";
  const arePumps = usage.io && burners.every((each) => isPump(each.process));
  if (arePumps && burners.some((each) => each.usage.io?.discards)) return "pump";
  return isAbandoned(process, command) ? "abandoned" : undefined;
}
