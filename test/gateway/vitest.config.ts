import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/gateway/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // A gateway takes over a gigabyte, and the tests deploy into one install.
    fileParallelism: false,
    testTimeout: 240_000,
    hookTimeout: 300_000,
  },
});
