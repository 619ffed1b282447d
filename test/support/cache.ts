// What the tests against real programs install once, and keep.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const cache = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache"), "llm-stream-guard");

export async function cached(name, install) {
  const folder = path.join(cache, name);
  const done = path.join(folder, "installed");
  if (!fs.existsSync(done)) {
    console.log(`Installing ${name} into ${folder}`);
    fs.rmSync(folder, { recursive: true, force: true });
    await install(folder);
    fs.writeFileSync(done, "");
  }
  return folder;
}
