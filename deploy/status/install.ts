import { ENTRY_POINTS } from "../../src/openclaw/entry.ts";
import { runtimeBundle, stateOfCopy } from "../bundle.ts";
import { entryOf } from "../install/entries.ts";
import { type Install, remarksOnOthers } from "../install/find.ts";
import { runtimeFolder } from "../install/inject.ts";
import { legacyWatchdogAdvice } from "../install/legacy.ts";
import { Refusal } from "../refusal.ts";
import type { Check, Remark } from "./section.ts";
import { info, ok, problem, warning } from "./section.ts";

const DEPLOY = "Run: llm-stream-guard deploy";
const STATE_LABELS = {
  current: "guarded, current",
  outdated: "guarded by an older block",
  legacy: "has only the earlier, Python-based guard",
  unguarded: "not guarded",
  missing: "not in this install",
};

function checkEntry(install: Install, name: string): { state: string; remark: Remark } {
  try {
    const state = entryOf(install, name, "guarded")?.state ?? "missing";
    const text = `${name}: ${STATE_LABELS[state]}`;
    if (state === "missing") return { state, remark: warning(text) };
    return { state, remark: state === "current" ? ok(text) : problem(text, DEPLOY) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { state: "broken", remark: problem(error.message, error.next) };
  }
}

export const hasBlock = (install: Install): boolean =>
  ENTRY_POINTS.some((name) => !["unguarded", "missing"].includes(checkEntry(install, name).state));

export const checkInstall: Check = ({ install, installs, plugin }) => {
  if (!install) return { name: "install", title: "Install", facts: null, remarks: [] };
  const entries = ENTRY_POINTS.map((name) => ({ name, ...checkEntry(install, name) }));
  const runtime = stateOfCopy(runtimeFolder(install.app), runtimeBundle());
  const text = `runtime: ${runtime}`;
  const remarks = [...entries.map(({ remark }) => remark), runtime === "current" ? ok(text) : problem(text, DEPLOY)];
  // Every update of OpenClaw removes the block. That is no problem while the plugin loads the guard.
  const isStock = entries.every(({ state }) => state === "unguarded" || state === "missing");
  const alone = info("no entry point has the block: the plugin guards alone, and misses crashes before it is loaded");
  const legacy = legacyWatchdogAdvice(false);
  return {
    name: "install",
    title: `OpenClaw ${install.version ?? "of unknown version"} in ${install.app}`,
    facts: { ...install, runtime, entries: Object.fromEntries(entries.map(({ name, state }) => [name, state])) },
    remarks: [
      ...remarksOnOthers(installs).map((other) => info(other)),
      ...(isStock && plugin.isGuarding ? [alone] : remarks),
      ...(legacy ? [warning(legacy)] : []),
    ],
  };
};
