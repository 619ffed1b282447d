// Runaways that repeat little or nothing, each beside the healthy text that looks most like it.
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
