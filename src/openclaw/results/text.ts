import { tailShareOf } from "../../settings/caps.ts";
import { createCutter } from "../../truncate/cutter.ts";
import { shortenJson } from "../../truncate/json.ts";
import { type Kept, noticeFor } from "../../truncate/notice.ts";
import { hasUntrusted, joinUntrusted, MARKERS_BYTES } from "../untrusted.ts";
import { fitFor, passes, type Shape } from "./shape.ts";

export const headAndTail: Shape = (text, cutting) => {
  if (passes(text, cutting)) return text;
  const isUntrusted = hasUntrusted(text);
  const bytes = isUntrusted ? Math.max(1, cutting.bytes - MARKERS_BYTES) : cutting.bytes;
  const cutter = createCutter({
    bytes,
    lines: cutting.lines,
    isSource: cutting.isSource,
    tailShare: tailShareOf(cutting.settings),
  });
  let kept: Kept = {};
  cutter.push(Buffer.from(text));
  const { output, cut } = cutter.end(() => (kept = cutting.keep(text)));
  if (!cut) return text;
  if (!isUntrusted) return output.toString();
  // A rescued line would stand outside the markers.
  return joinUntrusted(text, cut.head.replace(/(?<=.)$/, "\n"), noticeFor({ ...cut.gap, errors: [] }, kept), cut.tail);
};

/** Any result of which nothing more is known. */
export const jsonOrText: Shape = (text, cutting) => {
  if (passes(text, cutting)) return text;
  return shortenJson(text, fitFor(cutting), () => cutting.keep(text)) ?? headAndTail(text, cutting);
};
