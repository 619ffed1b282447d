// A request that goes unrecognised costs one more attempt, which is lenient. One that is wrongly recognised lets a loop
// run on. So these patterns know only the plainest wording, and only in English.

/** Fewer copies than this mostly fit the ordinary leash. */
const LARGE_COUNT = 20;
/** The shortest leash holds about this many numbered lines. */
const COPIES_A_LEASH = 10;
/** Where a count ends, so that an endless loop is still cut. */
const LONGEST_LEASH = 20;
/** A model that loops may announce anything, so its own word earns less than the user's. */
const LONGEST_ANNOUNCED_LEASH = 10;
/** A request stands before or after what was pasted, so only this many characters at each end are read. */
const END_CHARS = 3000;
/** A grid's cell is a few characters, so this many make a line's worth. */
const CELLS_A_LINE = 32;

const COUNT = String.raw`(?<![\w.,#-])(\d{1,3}(?:,\d{3})+|\d+|hundred|thousand)`;
const SPELLED: Record<string, number> = { hundred: 100, thousand: 1000 };
/** An order opens its clause, or follows the gateway's "[Mon 2026-03-02 09:30 UTC]". */
const ORDER = String.raw`(?:^|[\],] |\b(?:please|you|you to|now|just|and|then) )`;
/** In "write a test that retries 100 times", something else does the repeating. */
const OBJECT = String.raw`(?:(?!\b(?:an? (?!hundred|thousand)|that(?! \d)|which|why|how|whether|if|when|to)\b).){0,200}?`;
const REQUESTS = [
  new RegExp(String.raw`${ORDER}(?:write|repeat|print|say|type|output) ${OBJECT}${COUNT} (?:times|copies)\b`, "i"),
  new RegExp(String.raw`${ORDER}count (?:from \d+ |up )?to ${COUNT}`, "i"),
];
const FENCED = /```[\s\S]*?(?:```|$)/g;
const QUOTED = /"[^"\n]*"|“[^”\n]*”|(?<!\w)'[^\n]*?'(?!\w)/g;
const SENTENCE_END = /(?<=[.!?])\s+|\n/;

/** An announcement leads up to a colon or a line break, which in tool arguments is still an escape. */
const ANNOUNCEMENT = new RegExp(
  String.raw`${COUNT}(?: (?:times|copies|lines|rows)| ?[x×] ?(\d+) (?:grid|matrix))\b[^.\n]{0,160}\.?(?::|\n|\\n)`,
  "i",
);

const numberOf = (count = "0"): number => SPELLED[count.toLowerCase()] ?? Number(count.replaceAll(",", ""));

const leashOf = (count: number, longest: number): number =>
  count < LARGE_COUNT ? 1 : Math.min(Math.ceil(count / COPIES_A_LEASH), longest);

function ownWords(text: string, isTail: boolean): string {
  // A tail with an odd number of fences began inside one.
  const opening = isTail && text.split("```").length % 2 === 0 ? "```" : "";
  return (opening + text).replace(FENCED, "\n").replace(QUOTED, "it");
}

/** How much longer a leash the user's message earns: 1, unless it plainly asks for many repeats. */
export function leashFor(prompt: string): number {
  const ends = prompt.length > 2 * END_CHARS ? [prompt.slice(0, END_CHARS), prompt.slice(-END_CHARS)] : [prompt];
  const counts = ends
    .flatMap((end, index) => ownWords(end, index > 0).split(SENTENCE_END))
    .flatMap((sentence) => REQUESTS.map((request) => numberOf(request.exec(sentence.trim())?.[1])));
  return leashOf(Math.max(...counts), LONGEST_LEASH);
}

/** The same for a reply that opens by saying how many copies or lines follow. */
export function announcedLeash(opening: string): number {
  const [, count, columns] = ANNOUNCEMENT.exec(opening) ?? [];
  return leashOf(numberOf(count) * (columns ? Number(columns) / CELLS_A_LINE : 1), LONGEST_ANNOUNCED_LEASH);
}
