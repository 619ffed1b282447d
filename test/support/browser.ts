import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The Chromium that CHROMIUM names, or else the one on PATH. */
export function launchBrowser() {
  const candidates = NAMES.flatMap((name) =>
    process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM || candidates.find((file) => fs.existsSync(file));
  if (!executablePath)
    throw new Error(
      "The tests of the page need Chromium. On Debian, run `sudo apt-get install chromium`. " +
        "Elsewhere, set CHROMIUM to the program of a Chromium or a Chrome.",
    );
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
