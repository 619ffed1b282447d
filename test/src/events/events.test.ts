import fc from "fast-check";
import { expect, test } from "vitest";
import { alertOf } from "../../../src/events/alert.ts";
import { sentenceOf, tellsOwner } from "../../../src/events/events.ts";

const stuck = { event: "stuck", outcome: "ended", model: "m", repeated: "read /home/me/notes.md", times: 8 };

test.each([
  [
    {
      event: "loop",
      outcome: "retried",
      channel: "text",
      model: "org/m",
      chars: 1200,
      agent: "a",
      session: "agent:a:1",
    },
    "Cut the looping reply of org/m after 1,200 characters and asked again (the session 1 of agent a).",
  ],
  [
    { event: "cap", outcome: "observed", tool: "exec", bytes: 4096, keptOutBytes: 2048, log: "/s/l", command: "ls" },
    "Would have cut 2.0 KB out of 4.0 KB of output from exec.",
  ],
  [stuck, "Ended a run of m that repeated read notes.md 8 times."],
  [
    { event: "fault", part: "an incident", cause: "EACCES: denied, open '/home/me/x.md'" },
    "The guard had a fault in an incident: EACCES: denied, open 'x.md'.",
  ],
  [{ event: "redline", resource: "disk", percent: 93, folder: "/home/me" }, "The host's disk use reached 93%."],
  [{ event: "loop", outcome: "later", channel: "text", chars: 9 }, "Recorded an event of the kind loop."],
  [{ event: "runaway", outcome: "killed", rule: "later" }, "Recorded an event of the kind runaway."],
  [{ event: "later" }, "Recorded an event of the kind later."],
  [{ event: "loop" }, "Recorded an event of the kind loop."],
])("%j", (entry, sentence) => expect(sentenceOf(entry)).toBe(sentence));

test("a stuck run is worth an alert once it is ended", () => {
  const outcomes = ["observed", "waiting", "warned", "ended"];
  expect(outcomes.filter((outcome) => tellsOwner({ ...stuck, outcome }))).toEqual(["ended"]);
});

test("an alert holds no control or direction character, and its JSON loses nothing", () => {
  const active = [..."\n\r\0\u001b\u007f\u0085\u009b\u061c\u200e\u200f\u2028\u202e\u2066"];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...active, "\\", '"', "a") }), (text) => {
      const entry = { ...stuck, id: "1", model: text, repeated: text, session: text };
      const [json, sentence] = ["json", "text"].map((format) => alertOf(entry, format));
      expect(active.filter((character) => (json + sentence).includes(character))).toEqual([]);
      expect(JSON.parse(json)).toEqual(entry);
    }),
  );
});
