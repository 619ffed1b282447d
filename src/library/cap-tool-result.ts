// The cap on one tool result, for programs that are no gateway.
import * as v from "valibot";
import { createCapper } from "../layers/caps/cap.ts";
import { caps } from "../settings/caps.ts";
import { atOnce } from "../util/work.ts";

export interface UncutResult {
  /** As OpenClaw names it: `exec`, `read`, `web_fetch`. Any other gets the general limit. */
  tool: string;
  /** The call's arguments, or their JSON. */
  args?: unknown;
  text: string;
}

/** The settings under `caps`, and a way to keep what is cut. */
export type CapToolOptions = NonNullable<v.InferInput<typeof caps>> & {
  /** Stores the whole text, and returns the name for the notice. Without it nothing is stored. */
  store?(whole: string): string | undefined;
};

export interface CappedResult {
  /** What the model gets. */
  text: string;
  isCut: boolean;
  /** The size of the result, and how much smaller it has become. */
  bytes: number;
  keptOutBytes: number;
  /** What `store` returned. */
  file?: string;
}

/** Throws a TypeError for a result that is no text, or an option that is wrong. */
export function capToolResult(
  { tool, args, text }: UncutResult,
  { store, ...given }: CapToolOptions = {},
): CappedResult {
  if (typeof text !== "string") throw new TypeError("capToolResult needs the result's text as a string");
  const parsed = v.safeParse(caps, given);
  if (!parsed.success)
    throw new TypeError(`capToolResult's option ${v.getDotPath(parsed.issues[0])}: ${parsed.issues[0].message}`);
  const settings = parsed.output;
  let file: string | undefined;
  let output = text;
  const cap = createCapper({
    settings,
    isObserving: settings.mode !== "on",
    keep(_, whole) {
      const named = settings.mode === "on" ? store?.(whole) : undefined;
      file ??= named;
      return named ? { file: named } : { shortfall: "no store was given" };
    },
    isKept: () => true,
    onFault() {},
  });
  const result = { text, replace: (cut: string) => (output = cut) };
  atOnce(cap({ turns: () => [[{ index: 0, calls: [{ name: tool, args, result }] }]], offered: () => [] }));
  const bytes = Buffer.byteLength(text);
  return { text: output, isCut: output !== text, bytes, keptOutBytes: bytes - Buffer.byteLength(output), file };
}
