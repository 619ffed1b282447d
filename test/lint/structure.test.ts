import { expect, test } from "vitest";
import { flawsOf } from "./structure.ts";

const using = (target) => `import type {\n  A,\n} from "${target}";\n`;

test.each([
  ["files in a circle", { "src/a.ts": using("./b.ts"), "src/b.ts": using("./a.ts") }, "circle: src/a.ts -> src/b.ts"],
  [
    "folders in a circle, though no files are",
    { "src/a/1.ts": using("../b/1.ts"), "src/b/1.ts": "", "src/b/2.ts": using("../a/2.ts"), "src/a/2.ts": "" },
    "circle: src/a -> src/b -> src/a",
  ],
  ["deploy importing runtime", { "deploy/a.ts": using("../runtime/a.ts") }, "only src may be shared"],
  [
    "I/O by way of another file",
    { "src/detect/a.ts": using("../b.ts"), "src/b.ts": using("node:fs") },
    "src/b.ts -> node:fs",
  ],
  ["a dialect that knows OpenClaw", { "src/dialect/a.ts": using("../openclaw/a.ts") }, "no OpenClaw"],
  [
    "one name for two things",
    { "src/a.ts": "type A = 1;", "deploy/a.ts": "export interface A {}" },
    "A is declared twice",
  ],
])("it refuses %s", (_, sources, flaw) => {
  expect(flawsOf(new Map(Object.entries(sources)))[0]).toContain(flaw);
});
