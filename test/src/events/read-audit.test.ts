import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { auditFiles } from "../../../src/events/audit.ts";
import { readAudit, readAuditBackwards } from "../../../src/events/read-audit.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { auditLine, writeAudit } from "../../support/page.ts";

async function idsBackwards(state, text, afterBatch = () => {}) {
  const ids = [];
  for await (const batch of readAuditBackwards(state, text)) afterBatch(ids.push(...batch.map(({ id }) => id)));
  return ids;
}

test("read backwards, a log has the same entries, wherever its batches begin", async () => {
  const state = temporaryFolder();
  writeAudit(state, []);
  const sizes = fc.array(fc.oneof(fc.nat(50), fc.nat(60_000)), { maxLength: 20 });
  const property = fc.asyncProperty(
    sizes,
    sizes,
    fc.constantFrom("\n", "\r\n", '\n{"torn\n\n'),
    async (older, newer, end) => {
      for (const [i, file] of auditFiles(state).slice(-2).entries()) {
        const lines = [older, newer][i].map((size, at) =>
          auditLine({ id: `${i} ${at}`, cause: "é".repeat(size) }).trim(),
        );
        fs.writeFileSync(file, lines.join(end));
      }
      const ids = [];
      await readAudit(state, ({ id }) => ids.unshift(id));
      expect(ids).toHaveLength(older.length + newer.length);
      expect(await idsBackwards(state)).toEqual(ids);
      expect(await idsBackwards(state, '"id":"0 ')).toEqual(ids.slice(newer.length));
    },
  );
  await fc.assert(property, { numRuns: 30 });
});

test("a huge line is passed over, and a rotation in the meantime repeats nothing", async () => {
  const state = temporaryFolder();
  writeAudit(state, [auditLine({ id: "a" }), `${"x".repeat(500_000)}\n`, auditLine({ id: "b" })]);
  const [rotated, current] = auditFiles(state).slice(-2);
  const rotate = () => fs.existsSync(current) && fs.renameSync(current, rotated);
  expect(await idsBackwards(state, "", rotate)).toEqual(["b", "a"]);
});
