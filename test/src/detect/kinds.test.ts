// Runaways that repeat little or nothing exactly, each beside the healthy text that looks most like it.
import { expect, test } from "vitest";
import { cutOf } from "../../support/cuts.ts";
import { seeded } from "../../support/random.ts";
import { asToolArgs, chineseProse, fenced, prose, times } from "../../support/texts.ts";

const { next, below, pick } = seeded(3);
const run = (length, alphabet, separator = "") => times(length, () => pick([...alphabet]), separator);
const word = () => run(4 + below(6), "abcdefghijklmnopqrstuvwxyz");

test.each([
  ["random symbols", "noise", run(16_000, "#$%^&*()~<>")],
  ["random symbols with spaces", "noise", run(8000, "#$%^&*()~<>", " ")],
  ["random emoji", "noise", run(8000, "🙂🎉🚀🔥✨🌍")],
  ["words without grammar", "salad", times(2200, word, " ")],
  ["short sentences with one new word", "rut", times(400, () => `Now trying ${word()}.\nNo luck.\nOne more go.`)],
])("%s are cut", (_, signal, text) => {
  expect(cutOf(text.slice(0, 16_000))?.signal).toBe(signal);
  expect(cutOf(prose(20_000) + text)?.onset).toBeGreaterThan(19_000);
});

test.each([
  ["a drawing", times(200, () => run(100, "#@%*+=-:. "))],
  ["base64", Buffer.from(Array.from({ length: 20_000 }, () => below(256))).toString("base64")],
  ["hashes on one line", times(500, () => run(40, "0123456789abcdef"), " ")],
  ["JSON on one line", fenced(JSON.stringify(Array.from({ length: 900 }, () => ({ [word()]: [[below(9)], {}] }))))],
  ["a word on each line", times(3000, word)],
  ["words between commas", times(3000, word, ", ")],
  ["a transcript without punctuation", prose(30_000).replace(/\.\s+/g, " ")],
  ["Chinese without punctuation", chineseProse(20_000).replace(/[。，]/g, "")],
  ["one paragraph of Thai", times(700, () => run(10 + below(40), "กขคงจชดตทนบปพมยรลวสหอะาเแ"), " ")],
  [
    "a record of 400 steps that are mostly alike",
    times(400, (index) =>
      index % 50 ? `- ${next() < 0.9 ? "compile" : "package"} step finished: ok` : prose(40, index),
    ),
  ],
  [
    "a log of 400 lines outside a fence",
    times(
      400,
      (index) => `Mar 2 10:${10 + (index >> 3)}:${10 + below(50)} web: served from the cache in ${below(90)} ms`,
    ),
  ],
])("%s passes", (_, text) => {
  expect(cutOf(text)).toBeUndefined();
  expect(cutOf(asToolArgs(text), { channel: "tool-args" })).toBeUndefined();
});

const TASKS = ["Check the logs", "Restart it", "Ask the team", "Write it down", "Wait a day", "Try again", "Roll back"];
const attempt = (n) =>
  `Suppose the width is ${n}.\n\nThen the length is ${n} + 4,\nand the area is ${n} times that.\n\nThe path takes ${n} of those tiles.\nThat leaves too few for the border.\n\nSo a width of ${n} does not work.\nWe move on to the next value,\nkeeping the same border of ${n}.\nLet us see what that gives.\n`;

test.each([
  ["a long frame in short lines, with one counter", 6000, times(200, attempt)],
  ["the same with a letter for a counter", 6000, times(26, (n) => attempt(String.fromCharCode(97 + n)))],
  ["a table that recycles its cells", 8000, times(900, (n) => `| ${n + 1} | ${TASKS[n % 7]} | ${TASKS[n % 3]} |`)],
  ["paragraphs with a counter in a fence", 8000, fenced(times(200, attempt))],
])("%s is cut within %i characters", (_, within, text) => {
  expect(cutOf(text.slice(0, within))?.signal).toBe("template");
});

test.each([
  [
    "a long frame with new figures in it",
    times(
      30,
      (n) =>
        `Invoice ${1000 + n}\nCustomer number: ${below(9000)}\nNet amount: ${below(900)}.00 EUR\nValue added tax: ${below(90)}.00 EUR\nTotal to pay: ${below(990)}.00 EUR\nPlease quote the invoice number with your payment.\nDays left to pay it: ${below(30)}\n`,
    ),
  ],
  ["a year's rota", times(52, (n) => `| ${n + 1} | ${TASKS[n % 7]} | ${TASKS[n % 3]} |`)],
  [
    "a log of 400 sentences in a fence",
    fenced(times(400, (n) => `Attempt ${n}: could not connect to the database, and will try again soon.`)),
  ],
])("%s passes", (_, text) => expect(cutOf(text)).toBeUndefined());

test("a record of 400 steps passes in whatever order its lines come", () => {
  const step = () => `  - ${next() < 0.9 ? "compile_the_module" : "package_the_result"} finished: success`;
  const records = Array.from({ length: 200 }, () => times(400, (index) => (index % 60 ? step() : prose(40, index))));
  expect(records.filter((record) => cutOf(record))).toHaveLength(0);
});

test("a flood of short lines is cut though one differs now and then", () => {
  expect(cutOf(times(1500, (index) => `  sent; stored${index % 50 ? ";" : "."}`).slice(0, 16_000))).toBeDefined();
});
