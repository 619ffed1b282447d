import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_NOTE_BYTES } from "../../../src/store/commands.ts";
import { renderIncident, runawayIncident } from "../../../src/watchdog/incident.ts";
import { containedNote, killNote } from "../../../src/watchdog/wording.ts";
import { agent, RULES, readings } from "../../support/samples.ts";

const evidence = { readings: readings(60), seconds: 60, cpuPercent: 100, demandPercent: 100, growthMb: 12_345 };

function render(processes, excerpts = []) {
  const finding = { rule: "poison-pill", process: processes[0], evidence, seconds: 60 };
  const body = runawayIncident(finding, processes, { signalled: processes, forced: 0, survivors: [] });
  return renderIncident({ ...body, time: new Date(0), host: { volumes: [] } }, excerpts, {});
}

test("no command line or log line can leave its fence", () => {
  const text = fc.string({ unit: fc.constantFrom("`", "```", "\n", "\r", "# ", "\u001b", "a") });
  fc.assert(
    fc.property(text, (line) => {
      const markdown = render([agent(2, 1, { argv: [line] })], [{ source: "dmesg", lines: [line] }]);
      expect(markdown.match(/```/g)).toHaveLength(4);
      expect(markdown.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
    }),
  );
});

test("an incident stays short, and says why an excerpt is missing", () => {
  const crowd = Array.from({ length: 2000 }, (_, i) => agent(i + 2, i && 2, { argv: ["word ".repeat(20_000)] }));
  const markdown = render(crowd, [{ source: "dmesg", lines: [], whyMissing: "this user may not read it" }]);
  expect(markdown.length).toBeLessThan(8000);
  expect(markdown).toMatch(
    /\n2 \(killed\) word.*\n {2}3 \(killed\).*and 1980 more.*No excerpt: this user may not read it/s,
  );
});

test("a note fits its limit however many processes it is for", () => {
  const process = agent(4_000_000, 1, { name: "\u0001".repeat(15) });
  const findings = Array(100).fill({
    rule: "memory-leak",
    process,
    evidence: { ...evidence, cpuPercent: 15 },
    seconds: 600,
  });
  for (const note of [killNote(findings), containedNote(findings, RULES)]) {
    expect(Buffer.byteLength(note)).toBeLessThanOrEqual(MAX_NOTE_BYTES);
  }
});

test("a note gives each process its own rule, and the CPU that it got", () => {
  const starved = { ...evidence, cpuPercent: 15 };
  const findings = ["poison-pill", "memory-leak"].map((rule, i) => ({
    rule,
    process: agent(2 + i),
    evidence: starved,
    seconds: 16,
  }));
  expect(killNote(findings)).toMatch(
    /PID 2\): 15% CPU .*rule poison-pill.*PID 3\): memory grew.*rule memory-leak.*loop and a leak/,
  );
  expect(killNote(findings)).not.toContain("100%");
});
