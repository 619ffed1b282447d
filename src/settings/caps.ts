import * as v from "valibot";
import { TAIL_SHARE } from "../truncate/cutter.ts";
import { choice, flag, integer, mode, number, section, unset, words } from "./fields.ts";
import { OUTPUT_LIMITS } from "./output-limits.ts";

/** Less leaves no room for a line beside the notice. The gateway itself passes on far less than the most. */
const SIZE = { min: 256, max: 16 * 1024 * 1024 };
const COUNT = { min: 1 };

/** Left out, it is the preset's. */
const limit = (meaning: string, { min, max = 1e15 }: { min: number; max?: number }) =>
  unset(v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max)), meaning);

const bytesAndLines = (of: string) =>
  section({ bytes: limit(`Most bytes of ${of}.`, SIZE), lines: limit(`Most lines of ${of}.`, COUNT) });

export const caps = section({
  mode: mode("Capping of tool output. Commands are marked for the watchdog in every mode."),
  preset: choice(
    ["balanced", "strict"],
    "balanced",
    "Gives the limits that you don't set, as [listed](output.md#limits). `balanced` cuts only floods, and `strict` is for small context windows.",
  ),
  keep: choice(["head-and-tail", "head", "tail"], "head-and-tail", "What stays of a cut output."),
  tailShare: number(TAIL_SHARE, "The tail's part of a limit, with `head-and-tail`.", { max: 1 }),
  exec: bytesAndLines("a command's output"),
  read: bytesAndLines("a page from `read`"),
  other: bytesAndLines("any other tool's result"),
  webFetchBytes: limit("Most bytes of a `web_fetch` result.", SIZE),
  nodesChars: limit("Most characters of a `nodes` result.", SIZE),
  configSchemaBytes: limit("Most bytes of a `config.schema` result from `gateway`.", SIZE),
  configGetBytes: limit("Bytes past which a `config.get` result becomes a summary.", SIZE),
  sessions: section({
    entries: limit("Newest entries of `sessions_history` and `sessions_list` that stay.", COUNT),
    maxEntries: integer(50, "The most that the model may ask for with `safeLimit`.", COUNT),
  }),
  batchBytes: limit("Most bytes of all the results of one batch of parallel calls.", SIZE),
  previewBytes: integer(4096, "Bytes that stay of a call made with `excludeFromContext`.", SIZE),
  offerArguments: flag(true, "Offer the model `excludeFromContext` and `safeLimit`."),
  exempt: words([], "Tools whose results are never cut."),
  aged: section({
    afterTurns: integer(0, "Trim results older than this many user turns; 0 is never. It costs the prompt cache."),
    chars: integer(8000, "Characters that stay of such a result.", SIZE),
  }),
  logs: section({
    folder: unset(
      v.pipe(v.string(), v.trim(), v.nonEmpty("it can't be empty")),
      "Moves full logs to FOLDER/TOOL/. A relative path, such as `.openclaw/artifacts`, is in the workspace.",
    ),
    maxFileBytes: integer(OUTPUT_LIMITS.maxFileBytes, "The ceiling of one full log; 0 keeps none."),
    maxTotalBytes: integer(OUTPUT_LIMITS.maxTotalBytes, "The quota of all of them. The oldest make room."),
    keepDays: number(OUTPUT_LIMITS.keepDays, "Days after which a full log is removed.", { min: 0.01 }),
  }),
});

export type CapSettings = v.InferOutput<typeof caps>;

export const tailShareOf = ({ keep, tailShare }: CapSettings): number =>
  keep === "head-and-tail" ? tailShare : Number(keep === "tail");

/** `tool` is in lower case. */
export const isExempt = ({ exempt }: CapSettings, tool: string): boolean =>
  exempt.some((name) => name.trim().toLowerCase() === tool);
