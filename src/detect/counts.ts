// Finds the counts in a sentence that say how much is to be written: "200 times", "a 64 x 64 grid", "from 1 to 500".

const NUMBER = String.raw`(?<![\w.,:/#$€£-])(\d{1,3}(?:[,. ]\d{3})+|\d{1,7})(?![\d:/]|[.,-]\d)`;
const WORD_END = String.raw`(?![\p{sc=Latin}\p{sc=Cyrillic}])`;

/** The x of "1920x1080" is no "times". */
const TIMES =
  "times|x(?! ?\\d)|copies|repeats|repetitions|veces|vezes|fois|volte|-?mal|keer|razy|kez|kere|kali|lần|раза?|разів|مرة|बार|ครั้ง|次|遍|回|번|회";
const LINES = "lines|rows|líneas|filas|linhas|lignes|righe|zeilen|строк[иа]?|行|줄|행";
const ITEMS =
  "items|entries|records|examples|samples|cases|tickets|labels|verses|bottles|steps|moves|numbers|digits|zeros|zeroes|ones|" +
  "sentences|questions|names|values|elementos|ejemplos|registros|exemplos|éléments|exemples|esempi|einträge|beispiele|" +
  "примеров|записей|个|個|条|件|개";

/** Counts that people spell out, as plain numbers. */
const SPELLED: [RegExp, string][] = [
  [/\b(?:thousand|mille?|tausend|eintausend)\b|тысяч[уа]?|[一二两三五]?千(?=[次遍回行])|천(?= ?번)/giu, "1000"],
  [/\b(?:two|three|four|five)[ -]hundred\b|[二两三四五]百(?=[次遍回行])/giu, "500"],
  [
    /\b(?:hundred|cien|cem|cento?|(?:ein)?hundert)(?=\b|mal)|(?<!\p{L})сто(?= )|一?百(?=[次遍回行])|백(?= ?번)/giu,
    "100",
  ],
  [/\b(?:fifty|sixty|seventy|eighty|ninety)\b|五十(?=[次遍回行])/giu, "50"],
];

const counted = (nouns: string): RegExp =>
  new RegExp(String.raw`${NUMBER} ?(?:\p{L}{2,15} ){0,2}?(?:${nouns})${WORD_END}`, "giu");
const COPIES = counted(`${TIMES}|${LINES}`);
const THINGS = counted(ITEMS);
const GRID = /(?<![\w.])(\d{2,3}) ?(?:x|×|by|\*) ?(\d{2,3})(?![\w.]\d)(?!\d| ?(?:px|pixel))/giu;
const GRID_WORD =
  /\b(?:grid|matri|table|array|(?:chess|checker)?board|(?:tile)?map|maze|tile)|cuadr|grille|raster|матриц|сетк|矩阵|网格|行列|グリッド|행렬|격자/iu;
const UP_TO = "to|through|up to|bis|hasta|até|al?|à|jusqu'à|до|到|至|から|부터";
const RANGE = new RegExp(
  String.raw`(?:(?<![\d.])[01]|\bcount|\bzähle|\bcuenta|\bcompte|数) ?(?:${UP_TO}) ?${NUMBER}`,
  "giu",
);
/** "The 2025 records" names a year. */
const YEAR = /\b(?:19\d\d|20(?!00)\d\d)\b/g;
/** A cell is a few characters, so this many make a line's worth. */
const CELLS_A_LINE = 32;

const numbersIn = (text: string, pattern: RegExp): number[] =>
  Array.from(text.matchAll(pattern), ([, digits = ""]) => Number(digits.replace(/\D/g, "")));

const inDigits = (text: string): string => SPELLED.reduce((sofar, [word, digits]) => sofar.replace(word, digits), text);

/** The largest number of copies, lines or a grid's lines that `text` names, or 0. */
export function copiesNamed(text: string): number {
  const plain = inDigits(text);
  const grids = Array.from(
    GRID_WORD.test(plain) ? plain.matchAll(GRID) : [],
    ([, rows, columns]) => (Number(rows) * Number(columns)) / CELLS_A_LINE,
  );
  return Math.max(0, ...numbersIn(plain, COPIES), ...grids);
}

/** The same, also of other things that are listed, and the end of a range that is counted through. */
export function countNamed(text: string): number {
  const plain = inDigits(text);
  return Math.max(copiesNamed(text), ...numbersIn(plain.replace(YEAR, ""), THINGS), ...numbersIn(plain, RANGE));
}
