import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/{src,runtime,deploy,release,lint}/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Many tests start processes, which is slow on a loaded machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
