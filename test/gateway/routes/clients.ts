// The programs and the client that the routes need, installed into a cache on first need.
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { cached } from "../../support/cache.ts";

/** The last has the Bedrock client that OpenClaw's own was made from. */
const PACKAGES = ["@openclaw/codex@2026.9.5", "@anthropic-ai/claude-code@2.1.358", "@mariozechner/pi-ai@0.63.1"];

export async function installClients() {
  // Nested, since the Codex plugin's folder is copied into the gateway.
  const flags = ["--install-strategy=nested", "--legacy-peer-deps", "--ignore-scripts", "--no-audit", "--no-fund"];
  const folder = await cached(`clients-${PACKAGES.map((name) => name.split("@").at(-1)).join("-")}`, (prefix) => {
    fs.mkdirSync(prefix, { recursive: true });
    return execa("npm", ["install", "--prefix", prefix, ...flags, "--loglevel=error", ...PACKAGES], {
      stdio: "inherit",
    });
  });
  return path.join(folder, "node_modules");
}
