import os from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** block.test.ts takes as long as the other files together, so it has to start first. */
class ByName extends BaseSequencer {
  async sort(files) {
    return files.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId));
  }
}

export default defineConfig({
  test: {
    include: ["test/gateway/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Each file runs one gateway, which takes over a gigabyte and, with its commands, keeps two cores busy.
    maxWorkers: Math.max(1, Math.floor(os.availableParallelism() / 2)),
    sequence: { sequencer: ByName },
    testTimeout: 240_000,
    hookTimeout: 300_000,
  },
});
