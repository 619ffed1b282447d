import fs from "node:fs";
import os from "node:os";
import { globSync } from "tinyglobby";
import { defineConfig } from "vitest/config";

const files = globSync("test/{behaviour,src,runtime,deploy,release,lint}/**/*.test.ts");
/** `vi.mock` can't replace a module that an earlier file has loaded, so a file that calls it gets a process of its own. */
const mocking = files.filter((file) => fs.readFileSync(file, "utf8").includes("vi.mock("));

export default defineConfig({
  test: {
    setupFiles: ["test/support/setup.ts"],
    // Many tests only wait for a process or a timer, so there are more workers than cores.
    maxWorkers: os.availableParallelism() + 2,
    // Many tests start processes, which is slow on a loaded machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      // Loading the modules anew would take half a second for each file.
      { extends: true, test: { name: "shared", include: files, exclude: mocking, isolate: false } },
      { extends: true, test: { name: "isolated", include: mocking } },
    ],
  },
});
