// What each release wrote, as record.ts saved it in the folder named by its version.
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { writeFiles } from "../support/folders.ts";
import { newInstall } from "../support/install.ts";
import { startProvider } from "../support/provider.ts";
import { WIRES } from "../support/wires.ts";

/** Stands for the folder that the install and the home were in. */
export const ROOT = "<ROOT>";

/** The owner's config before the plugin was entered. */
export const CONFIG = `// Mine.
{
  agents: { defaults: { model: "openai/gpt" } },
  plugins: { allow: ["other"] }, // Only these.
}
`;

export const RELEASES = fs.readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));

const fileOf = (release, name) => path.join(import.meta.dirname, release, `${name}.json`);

export const fixture = (release, name) => JSON.parse(fs.readFileSync(fileOf(release, name), "utf8"));

/** A release has no fixture for a feature that came after it. */
export const releasesWith = (name) => RELEASES.filter((release) => fs.existsSync(fileOf(release, name)));

/** The stand-in install as a release left it, but for the bundles, which are empty. */
export function restore(release, options) {
  const install = newInstall(options);
  const files = Object.entries(fixture(release, "files"));
  writeFiles(
    install.root,
    Object.fromEntries(files.map(([name, text]) => [name, text.replaceAll(ROOT, install.root)])),
  );
  return install;
}

async function printedBy(command, install) {
  const { stdout } = await install.guard([command, "--since", "2020-01-01", "--json"], { env: { TZ: "UTC" } });
  return JSON.parse(stdout.replaceAll(install.root, ROOT));
}

export const reportOf = (install) => printedBy("report", install);
export const eventsOf = (install) => printedBy("events", install);

/** Has a running gateway send `body`. Returns the response, and the body that reached the provider, if one did. */
export async function sendThrough(gateway, dialect, body) {
  const provider = await startProvider(() => ({ blocks: [{ text: "Done." }] }));
  onTestFinished(provider.stop);
  const args = [provider.url + WIRES[dialect].address, { method: "POST", body }];
  const response = await gateway.run(`fetch(...${JSON.stringify(args)}).then((response) => response.text())`);
  return { response, sent: provider.requests[0]?.raw };
}
