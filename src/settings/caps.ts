import * as v from "valibot";
import { TAIL_SHARE } from "../truncate/cutter.ts";
import { COMMAND_LIMIT } from "../truncate/ends.ts";
import { choice, flag, integer, mode, number, section, unset, words } from "./fields.ts";
import { OUTPUT_LIMITS } from "./output-limits.ts";

/** Less leaves no room for a line beside the notice. The gateway itself passes on far less than the most. */
const SIZE = { min: 256, max: 16 * 1024 * 1024 };
const COUNT = { min: 1 };

const limit = (bytes: number, lines: number, of: string) =>
  section({ bytes: integer(bytes, `Bytes of ${of}.`, SIZE), lines: integer(lines, `Lines of ${of}.`, COUNT) });

export const caps = section({
  mode: mode("Capping of tool output. Commands are marked for the watchdog in every mode."),
  keep: choice(["head-and-tail", "head", "tail"], "head-and-tail", "What stays of a cut output."),
  tailShare: number(TAIL_SHARE, "The tail's part of a limit, with `head-and-tail`.", { max: 1 }),
  exec: limit(COMMAND_LIMIT.bytes, COMMAND_LIMIT.lines, "a command's output"),
  read: limit(12_288, 400, "a page from `read`"),
  other: limit(12_288, 400, "any other tool's result"),
  webFetchBytes: integer(5120, "Bytes of a `web_fetch` result.", SIZE),
  nodesChars: integer(16_000, "Characters of a `nodes` result.", SIZE),
  configSchemaBytes: integer(20_480, "Bytes of a `config.schema` result from `gateway`.", SIZE),
  configGetBytes: integer(12_288, "Bytes past which a `config.get` result becomes a summary.", SIZE),
  sessions: section({
    entries: integer(10, "Newest entries of `sessions_history` and `sessions_list` that stay.", COUNT),
    maxEntries: integer(50, "The most that the model may ask for with `safeLimit`.", COUNT),
  }),
  batchBytes: integer(49_152, "Bytes of all the results of one batch of parallel calls.", SIZE),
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
