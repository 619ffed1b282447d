// The plugin's entry in the owner's openclaw.json, and the record that lets uninstall undo exactly that.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { listOf, tryParse } from "../../src/json/json.ts";
import { gatewayConfigFile, readGatewayConfig } from "../../src/openclaw/config.ts";
import { PLUGIN_ID } from "../../src/openclaw/paths.ts";
import { PRIVATE_FILE, storePath } from "../../src/store/folder.ts";
import { readIfThere } from "../../src/system/files.ts";
import { messageOf, unlessMissing } from "../../src/util/errors.ts";
import { backUp } from "../backups.ts";
import { type Change, removal } from "../change.ts";
import { obstacleTo, stageEdit } from "../files.ts";
import { Refusal } from "../refusal.ts";
import { type Addition, addTo, removeFrom } from "./config-text.ts";

const ENTRY: Addition = { path: ["plugins", "entries", PLUGIN_ID], value: { enabled: true } };
const ALLOWED: Addition = { path: ["plugins", "allow"], item: PLUGIN_ID };
const NEW_CONFIG = "{\n}\n";
const MAX_INCLUDES = 10;

interface Edit {
  file: string;
  addition: Addition;
  depth: number;
  isNewFile?: boolean;
}

const recordFile = (state: string): string => storePath(state, "config-edits.json");
const backupsFolder = (state: string): string => storePath(state, "backups");
const recordedEdits = (state: string): Edit[] | undefined =>
  tryParse(readIfThere(recordFile(state))?.toString() ?? "")?.edits;

/** Texts by file, as they will be once the plan is carried out. */
type DraftTexts = Map<string, string>;

/** Runs an edit on a file's draft, and names the file if it can't be edited. */
function editing<T>(file: string, drafts: DraftTexts, byHand: string, edit: (text: string) => T): T {
  try {
    const bytes = readIfThere(file) ?? Buffer.from(NEW_CONFIG);
    if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text");
    return edit(drafts.get(file) ?? bytes.toString());
  } catch (error) {
    const cause = `${file} can't be edited: ${messageOf(error)}`;
    throw new Refusal(cause, `Mend it (openclaw config validate), or ${byHand}.`);
  }
}

function assertWritable(drafts: DraftTexts, byHand: string): void {
  for (const file of drafts.keys()) {
    if (obstacleTo(path.dirname(unlessMissing(() => fs.realpathSync(file)) ?? file))) {
      throw new Refusal(`No permission to write to ${file}.`, `Run this as the gateway's user, or ${byHand}.`);
    }
  }
}

const ADD_BY_HAND = `set plugins.entries["${PLUGIN_ID}"] to { enabled: true } yourself, and deploy again`;
const REMOVE_BY_HAND = `take "${PLUGIN_ID}" out of plugins.entries and plugins.allow yourself, and uninstall again`;

function draftAddition(file: string, addition: Addition, drafts: DraftTexts, includes = 0): Edit[] {
  const outcome = editing(file, drafts, ADD_BY_HAND, (text) => {
    if (includes > MAX_INCLUDES || (includes > 0 && !fs.existsSync(file)))
      throw new Error("it is included, but missing or in a circle");
    return addTo(text, addition);
  });
  if (outcome.kind === "present") return [];
  if (outcome.kind === "included") {
    const included = path.resolve(path.dirname(file), outcome.file);
    return draftAddition(included, { ...addition, path: outcome.path }, drafts, includes + 1);
  }
  drafts.set(file, outcome.text);
  return [{ file, addition, depth: outcome.depth, isNewFile: !fs.existsSync(file) }];
}

export function planEntry(state: string): Change[] {
  const { plugins } = readGatewayConfig(state, process.env);
  const allow = listOf(plugins?.allow);
  // An empty list allows every plugin, and would then allow only this one.
  const additions = [
    ...(plugins?.entries?.[PLUGIN_ID] ? [] : [ENTRY]),
    ...(allow.length > 0 && !allow.includes(PLUGIN_ID) ? [ALLOWED] : []),
  ];
  const drafts: DraftTexts = new Map();
  const edits = additions.flatMap((addition) => draftAddition(gatewayConfigFile(state, process.env), addition, drafts));
  assertWritable(drafts, ADD_BY_HAND);
  return [...drafts].map(([file, text]) => ({
    verbs: ["enter", "Entered"],
    object: `the plugin in ${file}${fs.existsSync(file) ? `, with a backup in ${backupsFolder(state)}` : ""}`,
    make() {
      const old = readIfThere(file);
      if (old) backUp(backupsFolder(state), path.basename(file), old, true);
      const isRedone = (earlier: Edit): boolean =>
        edits.some(
          (edit) => edit.file === earlier.file && String(edit.addition.path) === String(earlier.addition.path),
        );
      const all = [...listOf(recordedEdits(state)).filter((earlier) => !isRedone(earlier)), ...edits];
      stageEdit(recordFile(state), JSON.stringify({ version: 1, edits: all }), { mode: PRIVATE_FILE })();
      stageEdit(file, text, { scratch: storePath(state), mode: old ? undefined : PRIVATE_FILE })();
    },
  }));
}

/** Without a record of the edits, the plugin's name is still removed, since OpenClaw objects to one that it can't find. */
export function planEntryRemoval(state: string, wasInstalled: boolean): Change[] {
  const file = gatewayConfigFile(state, process.env);
  const guessed = [ENTRY, ALLOWED].map((addition): Edit => ({ file, addition, depth: addition.path.length }));
  const edits = (recordedEdits(state) ?? (wasInstalled ? guessed : [])).filter((edit) => fs.existsSync(edit.file));
  const drafts: DraftTexts = new Map();
  for (const edit of edits.toReversed()) {
    editing(edit.file, drafts, REMOVE_BY_HAND, (text) => {
      const rest = removeFrom(text, edit.addition, edit.depth);
      if (rest !== text) drafts.set(edit.file, rest);
    });
  }
  assertWritable(drafts, REMOVE_BY_HAND);
  const restore = ([file, text]: [string, string]): Change => ({
    verbs: ["take", "Took"],
    object: `the plugin out of ${file}`,
    make: () =>
      text === NEW_CONFIG && edits.some((edit) => edit.file === file && edit.isNewFile)
        ? fs.rmSync(file)
        : stageEdit(file, text, { scratch: storePath(state) })(),
  });
  return [
    ...[...drafts].map(restore),
    ...removal(backupsFolder(state), "the config's backups"),
    ...removal(recordFile(state), "the record of its edits"),
  ];
}
