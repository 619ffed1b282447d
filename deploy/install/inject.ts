// Putting the guard into an install, and taking it out.
import path from "node:path";
import { backUp } from "../backups.ts";
import { copying, runtimeBundle } from "../bundle.ts";
import { type Change, type Plan, removal } from "../change.ts";
import { stageEdit } from "../files.ts";
import { exclusively } from "../lock.ts";
import { RUNTIME_FOLDER } from "./block.ts";
import { type EntryPoint, entriesOf } from "./entries.ts";
import type { Install } from "./find.ts";
import { legacyFolder } from "./legacy.ts";
import { assertWritable } from "./permission.ts";

export const runtimeFolder = (app: string): string => path.join(app, RUNTIME_FOLDER);

const VERBS: Record<EntryPoint["state"], [string, string]> = {
  unguarded: ["add the block to", "Added the block to"],
  outdated: ["update the block in", "Updated the block in"],
  current: ["update the block in", "Updated the block in"],
  legacy: ["replace the earlier guard's block in", "Replaced the earlier guard's block in"],
};

const changing = (entries: EntryPoint[]): EntryPoint[] => entries.filter(({ text, wanted }) => text !== wanted);
const namesOf = (entries: EntryPoint[]): string => entries.map(({ name }) => name).join(" and ");

/** Nothing is ever staged in dist/, where a stray file makes OpenClaw's updater distrust the install. */
function rewrite(entries: EntryPoint[], scratch: string, verbs: (entry: EntryPoint) => [string, string]): Change[] {
  const staged = new Map<EntryPoint, () => void>();
  return entries.map((entry) => ({
    verbs: verbs(entry),
    object: entry.name,
    make() {
      // Both are written before either is put in place.
      if (staged.size === 0)
        for (const each of entries) staged.set(each, stageEdit(each.file, each.wanted, { scratch }));
      staged.get(entry)?.();
    },
  }));
}

/** In an order that leaves a working install after every step. */
function planDeploy(install: Install): Change[] {
  const folder = runtimeFolder(install.app);
  const backups = path.join(folder, "backups");
  const entries = changing(entriesOf(install, "guarded"));
  const backup: Change = {
    verbs: ["back up", "Backed up"],
    object: `${namesOf(entries)} in ${backups}`,
    make: () => entries.map(({ name, text }) => backUp(backups, name, text)),
  };
  return [
    ...(entries.length > 0 ? [backup] : []),
    ...copying("the runtime", folder, runtimeBundle()),
    ...rewrite(entries, folder, ({ state }) => VERBS[state]),
    ...removal(legacyFolder(install.app), "the earlier guard's files"),
  ];
}

function planUninstall(install: Install): Change[] {
  const folder = runtimeFolder(install.app);
  return [
    ...rewrite(changing(entriesOf(install, "stock")), folder, () => ["restore", "Restored"]),
    ...removal(legacyFolder(install.app), "the earlier guard's files"),
    ...removal(folder, "the runtime and its backups"),
  ];
}

/** If the install can't be parsed or written, this throws before anything has changed. */
export function planInstall(install: Install, command: "deploy" | "uninstall"): Plan {
  const plan = command === "deploy" ? planDeploy : planUninstall;
  const { app } = install;
  const changes = plan(install);
  if (changes.length > 0) assertWritable([app, path.join(app, "dist"), runtimeFolder(app)], command, app);
  return { changes, carryOut: (run) => exclusively(runtimeFolder(app), 0o755, () => run(plan(install))) };
}
