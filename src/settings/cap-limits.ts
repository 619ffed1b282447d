// The presets' limits. One that the owner has set holds exactly, for every result of its tool.
import type { Cap, Limit } from "../truncate/ends.ts";
import { COMMAND_LIMIT, NO_SLACK } from "../truncate/ends.ts";
import type { CapSettings } from "./caps.ts";

const KB = 1024;
const ANY = Number.POSITIVE_INFINITY;
const PAGE: Limit = { bytes: 12 * KB, lines: 400 };

const onlyBytes = (bytes: number): Limit => ({ bytes, lines: ANY });
const exactly = (limit: Limit): Cap => ({ ...limit, slack: NO_SLACK });
const whenOver = (bytes: number, limit: Limit): Cap => ({ ...limit, slack: onlyBytes(bytes - limit.bytes) });

/** For each kind of result: the owner's setting, and the caps of `strict` and `balanced`. */
const KINDS = {
  command: [({ exec }) => exec, COMMAND_LIMIT, whenOver(16 * KB, COMMAND_LIMIT)],
  sourceCommand: [({ exec }) => exec, COMMAND_LIMIT, whenOver(32 * KB, PAGE)],
  fileCommand: [({ exec }) => exec, COMMAND_LIMIT, whenOver(32 * KB, COMMAND_LIMIT)],
  fileRead: [({ read }) => read, PAGE, whenOver(32 * KB, PAGE)],
  dataRead: [({ read }) => read, PAGE, whenOver(16 * KB, PAGE)],
  other: [({ other }) => other, PAGE, whenOver(16 * KB, PAGE)],
  // About 2 KB of it are the gateway's fields and warnings.
  fetch: [(caps) => ({ bytes: caps.webFetchBytes }), onlyBytes(5 * KB), whenOver(18 * KB, onlyBytes(12 * KB))],
  // Counted in characters.
  nodes: [(caps) => ({ bytes: caps.nodesChars }), onlyBytes(16_000), whenOver(20_000, onlyBytes(16_000))],
  configSchema: [
    (caps) => ({ bytes: caps.configSchemaBytes }),
    onlyBytes(20 * KB),
    whenOver(24 * KB, onlyBytes(20 * KB)),
  ],
  config: [(caps) => ({ bytes: caps.configGetBytes }), onlyBytes(12 * KB), whenOver(16 * KB, onlyBytes(12 * KB))],
  batch: [(caps) => ({ bytes: caps.batchBytes }), onlyBytes(48 * KB), whenOver(64 * KB, onlyBytes(48 * KB))],
} satisfies Record<string, [(caps: CapSettings) => Partial<Limit>, Limit, Cap]>;

export type ResultKind = keyof typeof KINDS;

/** With `isWanted`, the model needs or has asked for all of it, and `balanced` leaves it to the gateway's own limit. */
export function capOf(kind: ResultKind, caps: CapSettings, isWanted = false): Cap {
  const [settingOf, strict, balanced] = KINDS[kind];
  const { bytes, lines }: Partial<Limit> = settingOf(caps);
  const usual = caps.preset === "strict" ? exactly(strict) : isWanted ? exactly(onlyBytes(ANY)) : balanced;
  return {
    bytes: bytes ?? usual.bytes,
    lines: lines ?? usual.lines,
    slack: { bytes: bytes ? 0 : usual.slack.bytes, lines: lines ? 0 : usual.slack.lines },
  };
}

/**
 * The limit on output that Codex and the Claude CLI are started with. `balanced` sets none: their own already stops a
 * flood, and under a lower one both cut source files, and Claude drops the end of a failing command's output.
 */
export const harnessOutputBytes = ({ exec, preset }: CapSettings): number | undefined =>
  exec.bytes ?? (preset === "strict" ? COMMAND_LIMIT.bytes : undefined);

/** Several times the longest skills. Half of one is worse than all of it, whatever the settings. */
const MAX_INSTRUCTION_BYTES = 128 * KB;

export const forInstructions = <T extends Cap>(cap: T): T => ({
  ...cap,
  slack: onlyBytes(
    Math.max(cap.slack.bytes, cap.bytes < MAX_INSTRUCTION_BYTES ? MAX_INSTRUCTION_BYTES - cap.bytes : 0),
  ),
});

export const usualEntries = ({ sessions }: CapSettings): number => sessions.entries ?? 10;
