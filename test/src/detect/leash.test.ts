import { expect, test } from "vitest";
import { leashFor } from "../../../src/detect/leash.ts";
import { cutOf } from "../../support/cuts.ts";
import { prose, times } from "../../support/texts.ts";

const STAMP = "[Mon 2026-03-02 09:30 UTC] ";
const METADATA =
  'Conversation info (untrusted metadata):\n```json\n{\n  "message_id": "4812",\n  "subject": "write 500 lines"\n}\n```\n\n';

test.each([
  'Write "I will be on time" 200 times.',
  "Say hello two hundred times",
  "please repeat it a hundred times",
  'Can you print "I want to know why. Tell me!" 1,000 times?',
  "Repeat that 50 times",
  "Thanks. Now output 300 copies of the row.",
  "Count from 1 to 5000.",
  "Count to 500",
])("%s earns a longer leash", (prompt) => {
  expect(leashFor(prompt)).toBeGreaterThan(2);
  expect(leashFor(METADATA + STAMP + prompt)).toBe(leashFor(prompt));
});

test.each([
  "",
  "What is the capital of France?",
  "Write a summary of the 2024 report by 2026-03-02.",
  "Make the server listen on port 8443",
  "Show me the lines of ticket 48213",
  "Show the 2025 records",
  "Write up why order #5000 items are missing",
  "Create a 1920x1080 wallpaper and a 256x256 icon",
  "Say it 5 times",
  "Show me the last 200 lines of the log.",
  "Write a summary of this 900 line diff.",
  "Write a test that calls it 500 times.",
  "Write code to retry 100 times.",
  "Say why the job failed 400 times.",
  "Make the worker retry up to 100 times before it gives up.",
  "Count the errors in the first 1000 lines.",
  'Who wrote "say it 100 times"?',
  "Don't repeat yourself.",
  "The job failed 500 times. Give me the cause.",
  "I need help, the job failed 500 times",
  "Explain this:\n```\nwrite failed 900 times\n```",
  "Why?\nMar  2 09:30:01 host app: write error repeated 900 times",
  "2026-03-02T09:30:01Z copy 5000 rows\nERROR could not write 5000 rows",
  `What is this? ${"warn: retrying the connection. ".repeat(100)}`,
  "2026年3月2日的会议记录，请写一个总结",
])("%s earns none", (prompt) => {
  expect(leashFor(prompt)).toBe(1);
  expect(leashFor(METADATA + STAMP + prompt)).toBe(1);
});

test("a request is found before or after a huge paste, and not inside it", () => {
  const paste = `\n\`\`\`\n${prose(20_000).repeat(500)}\nwrite it 900 times\n\`\`\`\n`;
  expect(leashFor(`Write it 100 times.${paste}`)).toBe(10);
  expect(leashFor(`Look:${paste}Write it 100 times.`)).toBe(10);
  expect(leashFor(`Look:${paste}What is it?`)).toBe(1);
});

test.each([30, 100, 200, 500])("%i requested lines pass, and an endless run of them is cut", (count) => {
  const leash = leashFor(`Write "I will close the gate behind me." ${count} times, numbered.`);
  const lines = (amount) => times(amount, (index) => `${index + 1}. I will close the gate behind me.`);
  expect(cutOf(lines(count), { leash })).toBeUndefined();
  expect(cutOf(lines(20_000), { leash })).toBeDefined();
});
