// What each release wrote, as record.ts saved it in the folder named by its version.
import fs from "node:fs";
import path from "node:path";
import { writeFiles } from "../support/folders.ts";
import { newInstall } from "../support/install.ts";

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

export const fixture = (release, name) =>
  JSON.parse(fs.readFileSync(path.join(import.meta.dirname, release, `${name}.json`), "utf8"));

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

export async function reportOf(install) {
  const { stdout } = await install.guard(["report", "--since", "2020-01-01", "--json"], { env: { TZ: "UTC" } });
  return JSON.parse(stdout.replaceAll(install.root, ROOT));
}
