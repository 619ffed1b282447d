import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { appendAudit, auditFile, auditFiles, entryFor } from "../../../src/events/audit.ts";
import { latestEntries, readAudit } from "../../../src/events/read-audit.ts";
import { temporaryFolder, writeFiles } from "../../support/folders.ts";

const fault = (part, cause = "") => entryFor({ event: "fault", part, cause });
const FULL = `${JSON.stringify(fault("full", "x".repeat(5 * 2 ** 20)))}\n`;

async function partsIn(state) {
  const parts = [];
  await readAudit(state, ({ part }) => parts.push(part));
  return parts;
}

test("writers that find the log full at the same moment rotate it once, and lose nothing", async () => {
  const [old, rounds] = [`${JSON.stringify(fault("old"))}\n`, 8];
  const states = Array.from({ length: rounds }, () => temporaryFolder());
  for (const state of states)
    writeFiles(path.join(state, "llm-stream-guard"), {
      "audit.jsonl": FULL,
      "audit.1.jsonl": old,
      "audit.2.jsonl": old,
    });
  // Each writer is held up after its first look at the size, until the other has looked too.
  const script = `import fs from "node:fs";
    import { appendAudit, entryFor } from ${JSON.stringify(new URL("../../../src/events/audit.ts", import.meta.url))};
    const [own, other, ...states] = process.argv.slice(1);
    const { statSync } = fs;
    for (const state of states) {
      fs.statSync = (...args) => {
        fs.statSync = statSync;
        const stat = statSync(...args);
        fs.writeFileSync(state + "/" + own, "");
        for (const end = Date.now() + 20e3; !fs.existsSync(state + "/" + other) && Date.now() < end; );
        return stat;
      };
      appendAudit(state, entryFor({ event: "fault", part: own }));
    }`;
  const write = (...names) =>
    execa(process.execPath, ["--import=tsx", "--input-type=module", "-e", script, ...names, ...states]);
  await Promise.all([write("a", "b"), write("b", "a")]);
  for (const state of states) expect((await partsIn(state)).sort()).toEqual(["a", "b", "full", "old", "old"]);
});

test("a lock holds up no entry, and one that a killed writer has left is cleared", async () => {
  const state = temporaryFolder();
  writeFiles(state, { "llm-stream-guard/audit.jsonl": FULL, "llm-stream-guard/audit.lock": "" });
  appendAudit(state, fault("a"));
  expect(auditFiles(state).filter(fs.existsSync)).toHaveLength(1);
  fs.utimesSync(path.join(state, "llm-stream-guard/audit.lock"), 0, 0);
  for (const part of ["b", "c"]) appendAudit(state, fault(part));
  expect(await partsIn(state)).toEqual(["full", "a", "b", "c"]);
  expect(JSON.parse(fs.readFileSync(auditFile(state), "utf8")).part).toBe("c");
});

test("the latest entries come from across a rotation", () => {
  const state = temporaryFolder();
  const latest = (amount) => latestEntries(state, amount).map(({ part }) => part);
  expect(latest(3)).toEqual([]);
  writeFiles(state, { "llm-stream-guard/audit.1.jsonl": `${FULL}${JSON.stringify(fault("a"))}\n` });
  for (const part of ["b", "c"]) appendAudit(state, fault(part));
  expect([latest(1), latest(3), latest(9)]).toEqual([["c"], ["a", "b", "c"], ["a", "b", "c"]]);
});
