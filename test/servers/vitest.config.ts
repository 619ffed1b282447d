import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/servers/*.test.ts"],
    reporters: ["verbose"],
    // One thread writes a few dozen tokens a second, and fewer on a loaded machine.
    testTimeout: 240_000,
    hookTimeout: 300_000,
  },
});
