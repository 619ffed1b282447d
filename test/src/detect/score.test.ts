import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { readCorpus } from "../../score/corpus.ts";
import { score } from "../../score/score.ts";
import { LOOPS, OPENING, prose } from "../../support/texts.ts";

function folderOf(files) {
  const folder = mkdtempSync(path.join(tmpdir(), "corpus-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(path.join(folder, name), content);
  return folder;
}
const lines = (...entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

test("a corpus is scored under the leashes that its prompts earn", () => {
  const text = "I will close the gate behind me.\n".repeat(200);
  const folder = folderOf({
    "loop.jsonl.gz": gzipSync(
      lines(
        { label: "loop", text: LOOPS["one word"], onset: OPENING.length },
        { id: "fresh", label: "loop", text: prose(3000) },
      ),
    ),
    "healthy.jsonl": lines(
      { label: "healthy", text, prompt: "Write it 200 times." },
      { id: "unasked", label: "healthy", text },
    ),
  });
  const { figures, mistakes } = score(readCorpus(folder), "balanced");
  expect(figures).toMatchObject({ loops: 2, caught: 1, percent: 50, healthy: 2, falseCuts: 1 });
  expect(figures.medianDelay).toBeLessThan(1300);
  expect(mistakes).toEqual(["missed fresh", expect.stringMatching(/^wrongly cut unasked at \d+, by cycle$/)]);
});

test.each([
  ["a.jsonl", "\n{", /a\.jsonl:2: .*JSON/],
  ["a.jsonl", lines({ label: "bad", text: "" }), /a\.jsonl:1: label: .*"loop" \| "healthy"/],
  ["a.jsonl", lines({ label: "loop" }), /a\.jsonl:1: text: /],
  ["a.jsonl", lines({ label: "loop", text: "ab", onset: 3 }), /within the text/],
  ["a.jsonl.gz", "plain", /a\.jsonl\.gz: /],
  ["notes.txt", "", /found none/],
])("%s holding %j is refused, with the place", (name, content, message) => {
  expect(() => readCorpus(folderOf({ [name]: content }))).toThrow(message);
});
