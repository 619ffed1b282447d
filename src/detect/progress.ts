// Tells repetition that moves on ("Dear tenant of flat 1 … flat 2 …") from text that only goes round.

/** A clause ends at punctuation or a line break, which in tool arguments is still an escape. No word of a language is needed. */
const CLAUSE_END = /\n|\\n|\p{Terminal_Punctuation}\s|[。、，；：！？]/u;
/** Longer than a sentence. Text that runs on for this long has no clauses to judge it by. */
const MAX_CLAUSE_CHARS = 1000;
/** Since its last new clause, a loop has said everything at least this often. */
const LOOP_COPIES = 2;

/** The detector's signals for text that is new all the time, or blank, and says nothing. */
export const NONSENSE_SIGNALS = ["noise", "salad", "blank", "nesting"];

/** Whether each round of the repetition that `text` ends with has brought a clause that is new. */
export function movesOn(text: string): boolean {
  const clauses = text.split(CLAUSE_END).map((clause) => clause.trim());
  if ((clauses.pop() ?? "").length > MAX_CLAUSE_CHARS) return false;
  const seen = new Set<string>();
  let repeats: string[] = [];
  for (const clause of clauses.filter(Boolean)) {
    if (seen.has(clause)) repeats.push(clause);
    else repeats = [];
    seen.add(clause);
  }
  const [all, distinct] = [repeats, [...new Set(repeats)]].map((list) => list.join("").length) as [number, number];
  return seen.size > LOOP_COPIES && (all === 0 || all < LOOP_COPIES * distinct);
}
