// A bundle of its own beside safe_exec: merely compiling the settings' parser would add a tenth to every start.
import { loadSettings } from "../../../src/settings/file.ts";
import type { OutputStore } from "../../../src/store/output-quota.ts";
import { outputStore } from "../../context/output-store.ts";

export const configuredStore = (state: string): OutputStore =>
  outputStore({ state, settings: () => loadSettings(state).settings });
