import { copiesNamed, countNamed } from "./counts.ts";

/** Fewer copies than this mostly fit the ordinary leash. */
const LARGE_COUNT = 20;
/** The shortest leash holds about this many numbered lines. */
const COPIES_A_LEASH = 10;
/** Where a count ends, so that an endless loop is still cut. */
const LONGEST_LEASH = 20;
/** A model that loops may announce anything, so its own word earns less than the user's. */
const LONGEST_ANNOUNCED_LEASH = 10;
/** For a request that is repetitive by nature, and names no count. */
const REPETITION_LEASH = 4;
/** A request stands before or after what was pasted, so only this many characters at each end are read. */
const END_CHARS = 3000;
/** An announcement leads up to a line's end or a colon. A count deeper in a paragraph is only its subject. */
const ANNOUNCEMENT_CHARS = 160;

const wordsOf = (spaced: string, unspaced: string): RegExp =>
  new RegExp(String.raw`(?<![\p{L}\d_./-])(?:${spaced})(?![\p{L}\d_(=:])|${unspaced}`, "iu");

const ASKS = wordsOf(
  "write|repeat|print|say|type|output|generate|list|give|make|create|produce|count|fill|draw|show|sing|copy|enumerate|" +
    "(?:need|want)(?= \\d| .*repeated)|" +
    "escrib[ae]|repit[ae]|genera|imprime|dame|crea|cuenta|escreva|repete|gere|liste|crie|" +
    "[ée]cri(?:s|vez)|répète|répétez|génère|générez|affiche|donne|compte|scrivi|ripeti|elenca|" +
    "schreibe?n?|wiederholen?|erzeuge|erstelle|gib|zähle|schrijf|herhaal|napisz|powtórz|yaz|tekrarla|tulis|ulangi|viết|lặp|" +
    "напиши(?:те)?|повтори(?:те)?|выведи(?:те)?|сгенерируй(?:те)?|перечисли(?:те)?|создай(?:те)?|اكتب|كرر|लिखो|लिखें",
  "写|寫|重复|重複|输出|輸出|打印|生成|列出|書いて|書き出|繰り返して|出力して|作って|挙げて|써|적어|반복해|출력해|생성해|나열해|만들어|เขียน",
);
const REPETITIVE = wordsOf(
  "over and over|again and again|repeatedly|mantra|litany|chant|bottles of beer|(?:truth|multiplication) tables?|" +
    "una y otra vez|encore et encore|immer wieder|снова и снова",
  "一遍又一遍|何度も繰り返|계속 반복",
);
/** Its solution doubles with every disk. */
const HANOI = /towers? (?:of|de|di) hano[iï]|türme von hanoi|ханойск|汉诺塔|ハノイの塔|하노이의? 탑/iu;

const FENCED = /```[\s\S]*?(?:```|$)/g;
/** The gateway's own prefix, such as "[Mon 2026-03-02 09:30 UTC] " or "[Telegram Ann id:12 2026-03-02 09:30] ". */
const ENVELOPE = /^\[[^\]\n]{0,200}\d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\] */gm;
const PASTED_LINE =
  /^\W{0,3}(?:\w{3} +\d+ |[\d/-]{8,10}[T ])?\d\d:\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b|^\s*(?:[>{]|(?:error|warn(?:ing)?|info):)/;
/** A colon or a line break, which in tool arguments is still an escape. */
const LEAD_END = /[\n：]|:(?!\d)|\\n/;
const SENTENCE_END = /(?<=[.!?])\s+(?=\p{Lu})|[。？]/u;

const leashOf = (count: number, longest: number): number =>
  count < LARGE_COUNT ? 1 : Math.min(Math.ceil(count / COPIES_A_LEASH), longest);

function leashOfSentence(sentence: string): number {
  if (HANOI.test(sentence)) return LONGEST_LEASH;
  if (!ASKS.test(sentence)) return 1;
  return Math.max(leashOf(countNamed(sentence), LONGEST_LEASH), REPETITIVE.test(sentence) ? REPETITION_LEASH : 1);
}

/** How much longer a leash the user's message earns: 1, unless it asks for repetition or for a large count. */
export function leashFor(prompt: string): number {
  const ends = prompt.length > 2 * END_CHARS ? [prompt.slice(0, END_CHARS), prompt.slice(-END_CHARS)] : [prompt];
  const sentences = ends
    .flatMap((end, index) => ownWords(end, index > 0).split("\n"))
    .filter((line) => !PASTED_LINE.test(line))
    .flatMap((line) => line.split(SENTENCE_END));
  return Math.max(1, ...sentences.map(leashOfSentence));
}

function ownWords(text: string, isTail: boolean): string {
  // A tail with an odd number of fences began inside one.
  const opening = isTail && text.split("```").length % 2 === 0 ? "```" : "";
  return (opening + text.normalize("NFKC")).replace(FENCED, "\n").replace(ENVELOPE, "");
}

/** The same for a reply that opens by saying how many copies or lines follow. */
export function announcedLeash(opening: string): number {
  const leads = opening
    .split(LEAD_END)
    .slice(0, -1)
    .map((lead) => lead.slice(-ANNOUNCEMENT_CHARS));
  return leashOf(copiesNamed(leads.join("\n")), LONGEST_ANNOUNCED_LEASH);
}
