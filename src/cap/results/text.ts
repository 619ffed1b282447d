import { tailShareOf } from "../../settings/caps.ts";
import { createCutter } from "../cutter.ts";
import { shortenJson } from "../json.ts";
import { type Kept, noticeFor } from "../notice.ts";
import { hasUntrusted, joinUntrusted, MARKERS_BYTES } from "../untrusted.ts";
import { fits, type Shape } from "./job.ts";

export const headAndTail: Shape = (text, job) => {
  if (fits(text, job)) return text;
  const isUntrusted = hasUntrusted(text);
  const bytes = isUntrusted ? Math.max(1, job.bytes - MARKERS_BYTES) : job.bytes;
  const cutter = createCutter({ bytes, lines: job.lines, tailShare: tailShareOf(job.settings) });
  let kept: Kept = {};
  cutter.push(Buffer.from(text));
  const { output, cut } = cutter.end(() => (kept = job.keep(text)));
  if (!cut) return text;
  if (!isUntrusted) return output.toString();
  // A rescued line would stand outside the markers.
  return joinUntrusted(text, cut.head.replace(/(?<=.)$/, "\n"), noticeFor({ ...cut.gap, errors: [] }, kept), cut.tail);
};

/** Any result of which nothing more is known. */
export const jsonOrText: Shape = (text, job) => {
  if (fits(text, job)) return text;
  const fit = { bytes: job.bytes, tailShare: tailShareOf(job.settings) };
  return shortenJson(text, fit, () => job.keep(text)) ?? headAndTail(text, job);
};
