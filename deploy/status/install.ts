import { runtimeBundle, stateOfCopy } from "../bundle.ts";
import { ENTRY_POINTS, entryOf } from "../install/entries.ts";
import type { Install } from "../install/find.ts";
import { runtimeFolder } from "../install/inject.ts";
import { legacyWatchdogAdvice } from "../install/legacy.ts";
import { Refusal } from "../refusal.ts";
import type { Check, Remark } from "./section.ts";

const DEPLOY = "Run: llm-stream-guard deploy";
const WORDS = {
  current: "guarded, current",
  outdated: "guarded by an older block",
  legacy: "has only the earlier, Python-based guard",
  unguarded: "not guarded",
  missing: "not in this install",
};

function checkEntry(install: Install, name: string): { state: string; remark: Remark } {
  try {
    const state = entryOf(install, name, "guarded")?.state ?? "missing";
    const text = `${name}: ${WORDS[state]}`;
    if (state === "current" || state === "missing")
      return { state, remark: { level: state === "current" ? "ok" : "warning", text } };
    return { state, remark: { level: "problem", text, next: DEPLOY } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { state: "broken", remark: { level: "problem", text: error.message, next: error.next } };
  }
}

export const checkInstall: Check = ({ install, plugin }) => {
  if (!install) return { name: "install", title: "Install", facts: null, remarks: [] };
  const entries = ENTRY_POINTS.map((name) => ({ name, ...checkEntry(install, name) }));
  const runtime = stateOfCopy(runtimeFolder(install.app), runtimeBundle());
  const text = `runtime: ${runtime}`;
  const runtimeRemark: Remark =
    runtime === "current" ? { level: "ok", text } : { level: "problem", text, next: DEPLOY };
  // As after every update, and nothing to mend while the plugin is there.
  const isStock = entries.every(({ state }) => state === "unguarded" || state === "missing");
  const remarks: Remark[] =
    isStock && plugin.isGuarding
      ? [
          {
            level: "info",
            text: "no entry point has the block: the plugin guards alone, and misses crashes before it is loaded",
          },
        ]
      : [...entries.map(({ remark }) => remark), runtimeRemark];
  const legacy = legacyWatchdogAdvice(false);
  return {
    name: "install",
    title: `OpenClaw ${install.version ?? "of unknown version"} in ${install.app}`,
    facts: { ...install, runtime, entries: Object.fromEntries(entries.map(({ name, state }) => [name, state])) },
    remarks: [...remarks, ...(legacy ? [{ level: "warning", text: legacy } as const] : [])],
  };
};
