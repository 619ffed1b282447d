import { getSystemErrorMap } from "node:util";
import { less } from "../../../src/truncate/ends.ts";
import { messageOf } from "../../../src/util/errors.ts";
import { count, printable } from "../../../src/util/printable.ts";
import { commandToRead, moreFiles } from "./advice.ts";
import { type PageLayout, renderPage } from "./page.ts";
import type { Range } from "./range.ts";
import type { ReadRequest } from "./request.ts";
import { costOf, type Renderable, share } from "./share.ts";
import { takeSlice } from "./slice.ts";
import { withSource } from "./source.ts";
import { selectTargets, type Target } from "./targets.ts";

export interface Printout {
  text: string;
  isError?: boolean;
}

type FileSection = Renderable & { isError?: boolean };

/** Longer than a real path, but an argument can be anything. */
const MAX_NAME_CHARS = 1024;

const causeOf = (error: unknown): string =>
  getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? printable(messageOf(error));

function sectionFor(target: Target, titled: boolean, request: ReadRequest, self: string): FileSection {
  const { name, range, failure } = target;
  const label = printable(name.slice(0, MAX_NAME_CHARS));
  try {
    if (failure) throw failure;
    const slice = withSource(name, (source) => takeSlice(source, range, request.budget.bytes));
    if (typeof slice === "string") return { render: () => `[LLM Stream Guard: ${label} ${slice}]\n` };
    const title = titled ? `==> ${label} <==\n` : "";
    const commandFor = (next: Range): string => commandToRead(self, name, next, request);
    const layout: PageLayout = { numbered: request.numbered, offersMore: !titled, commandFor };
    return { render: (budget) => title + renderPage(slice, range.limit, less(budget, costOf(title)), layout) };
  } catch (error) {
    return { isError: true, render: () => `safe_read: can't read ${label}: ${causeOf(error)}\n` };
  }
}

/** All that one call prints, in order. `self` is the command by which the advice starts this program. */
export function read(request: ReadRequest, self: string): Printout[] {
  const { skip, budget } = request;
  const { targets, needsTitles } = selectTargets(request.names, request.range, request.respectIgnore);
  if (skip >= targets.length) {
    const size = count(targets.length, "file");
    return [{ text: `[LLM Stream Guard: the list has ${size}, so --skip ${skip} is past the end]\n` }];
  }
  function* sections(): Generator<FileSection> {
    for (const target of targets.slice(skip)) yield sectionFor(target, needsTitles, request, self);
  }
  // Smaller numbers can only make the notice shorter, unless they let the command itself in.
  const notices = [skip + 1, targets.length].map((done) => moreFiles(self, done, targets.length, request));
  const longest = Math.max(...notices.map((text) => costOf(text).bytes)) + String(targets.length).length;
  const reserved = { bytes: longest, lines: 1 };
  const shown = share(sections(), targets.length - skip > 1 ? less(budget, reserved) : budget);
  const done = skip + shown.length;
  return [
    ...shown.map(({ section, text }) => ({ text, isError: section.isError })),
    ...(done < targets.length ? [{ text: moreFiles(self, done, targets.length - done, request) }] : []),
  ];
}
