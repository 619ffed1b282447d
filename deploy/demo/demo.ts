import fs from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { settingsFile } from "../../src/store/settings.ts";
import { printable } from "../../src/util/printable.ts";
import { example } from "../options.ts";
import { paint, say } from "../terminal.ts";
import { floodScene } from "./flood-scene.ts";
import { loopScene } from "./loop-scene.ts";
import { writeDemoPage } from "./page.ts";
import { spinnerScene } from "./spinner-scene.ts";
import { buildStage, type Scene, type Stage } from "./stage.ts";
import { stuckScene } from "./stuck-scene.ts";
import { wanderScene } from "./wander-scene.ts";

const SCENES: Scene[] = [wanderScene, loopScene, floodScene, stuckScene, spinnerScene];

const columns = (label: string, before: string, after: string): string =>
  `${label.padEnd(32)}${before.padEnd(24)}${after}`;

async function play(stage: Stage, pageFile: string): Promise<void> {
  const stock = stage.entryBytes();
  const settings = Object.assign({}, ...SCENES.map((scene) => scene.settings));
  fs.writeFileSync(settingsFile(stage.state), JSON.stringify(settings));
  say("Running a stand-in app, then deploying the guard into it and running it again.", "");
  // One at a time, as they are played with the guard, since a scene may count what fits into a few seconds.
  const unguarded = [];
  for (const scene of SCENES) unguarded.push(await scene.play(stage));
  await stage.guard("deploy");

  say(paint("bold", columns("", "unguarded", "guarded")));
  for (const [i, scene] of SCENES.entries()) {
    const { rows, shown } = await scene.play(stage);
    say(paint("bold", scene.title));
    for (const [row, [label, after]] of rows.entries()) {
      say(columns(`  ${label}`, unguarded[i]?.rows[row]?.[1] ?? "", paint("green", after)));
    }
    if (shown) say(paint("dim", `  ${printable(shown.replaceAll(stage.state, "~/.openclaw"))}`));
    say("");
  }

  const complaint = await writeDemoPage(stage, pageFile);
  await stage.guard("uninstall");
  if (stage.entryBytes() !== stock) throw new Error("uninstall left the stand-in app changed");
  say("Uninstalled: the app is byte for byte as it was. To guard your own gateway: llm-stream-guard deploy");
  say(complaint.trim() || printable(`The owner's page of this run, to open in a browser: ${pageFile}`));
}

export const demoCommand = new Command("demo")
  .description("show the guard at work on a stand-in app; needs no OpenClaw, key or network")
  .option("--html <file>", "where to write the owner's page of the run", "llm-stream-guard-demo.html")
  .addHelpText("after", example("llm-stream-guard demo"))
  .action(async ({ html }: { html: string }) => {
    const stage = buildStage();
    // Also after Ctrl-C, or when the reader of a pipe leaves.
    process.once("exit", stage.remove).once("SIGINT", () => process.exit(130));
    await play(stage, path.resolve(html));
  });
