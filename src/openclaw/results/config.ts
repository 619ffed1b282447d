// An oversized result of `config.get` becomes a summary of the config's sections.
import { isObject, type Json } from "../../json/json.ts";
import { fitValue, parseDocument, withNotice } from "../../truncate/json.ts";
import { NOTICE_PLACEHOLDER } from "../../truncate/json-fit.ts";
import { counted } from "../../truncate/notice.ts";
import { fitFor, passes, type Shape } from "./shape.ts";
import { jsonOrText } from "./text.ts";

/** Copies of the config in other forms. The rest stays: `hash` is needed to change it, and `issues` to mend it. */
const COPIES = new Set(["config", "raw", "parsed", "resolved", "sourceConfig", "runtimeConfig"]);

function summarize(section: Json): Json {
  if (Array.isArray(section)) return counted(section.length, "item");
  return isObject(section)
    ? { bytes: Buffer.byteLength(JSON.stringify(section)), keys: Object.keys(section) }
    : section;
}

export const configSummary: Shape = (text, cutting) => {
  if (passes(text, cutting)) return text;
  const payload = parseDocument(text);
  const snapshot = payload?.result ?? payload;
  if (!isObject(snapshot?.config)) return jsonOrText(text, cutting);
  const summary = {
    ok: payload.ok,
    notice: `${NOTICE_PLACEHOLDER} This is a summary, not the config: never apply it. Search the file for a section's values.`,
    ...Object.fromEntries(Object.entries(snapshot).filter(([key]) => !COPIES.has(key))),
    sections: Object.fromEntries(Object.entries(snapshot.config).map(([name, section]) => [name, summarize(section)])),
  };
  const fitted = fitValue(summary, { ...fitFor(cutting), tailShare: 0 });
  return fitted ? withNotice(fitted, Buffer.byteLength(text), () => cutting.keep(text)) : jsonOrText(text, cutting);
};
