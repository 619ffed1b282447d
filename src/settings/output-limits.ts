export interface OutputLimits {
  maxFileBytes: number;
  maxTotalBytes: number;
  keepDays: number;
}

/** A file holds the longest build logs, and a command that never stops printing displaces an eighth of the rest. */
export const OUTPUT_LIMITS: OutputLimits = { maxFileBytes: 128 * 2 ** 20, maxTotalBytes: 2 ** 30, keepDays: 7 };
