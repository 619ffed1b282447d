import { redact, redactedStart } from "../../src/redact/redact.ts";
import { messageOf } from "../../src/util/errors.ts";
import { printable } from "../../src/util/printable.ts";

/** Each kind of fault is reported once, up to this many kinds. */
const MAX_FAULTS = 100;
const MAX_CAUSE_CHARS = 300;

export interface Faults {
  /** Runs `action`. If it throws, reports a fault in `part` and returns undefined, so that the gateway goes on. */
  failOpen<T>(part: string, action: () => T): T | undefined;
  fault(part: string, error: unknown): void;
}

export function createFaults(tell: (part: string, cause: string) => void): Faults {
  const told = new Set<string>();

  function fault(part: string, error: unknown): void {
    const kind = `${part} ${(error as NodeJS.ErrnoException | undefined)?.code ?? (error as Error | undefined)?.name}`;
    if (told.has(kind) || told.size >= MAX_FAULTS) return;
    told.add(kind);
    try {
      tell(part, redactedStart(messageOf(error).split("\n")[0] ?? "", MAX_CAUSE_CHARS));
    } catch {
      // The part that failed may be the one that reports faults.
    }
  }

  return {
    fault,
    failOpen(part, action) {
      try {
        return action();
      } catch (error) {
        fault(part, error);
        return undefined;
      }
    },
  };
}

export function warn(message: string): void {
  // Unlike a bare write, console.error survives a closed stderr.
  console.error(`[LLM Stream Guard] ${printable(redact(message))}`);
}
