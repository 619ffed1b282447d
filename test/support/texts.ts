// Texts for the detector's tests and benchmark. All are generated, and the same on every run.
import { seeded } from "./random.ts";

export const times = (count, make, separator = "\n") =>
  Array.from({ length: count }, (_, index) => make(index)).join(separator);

const SYLLABLES = "ba con de er fi gra hu in jo ka lem mor nu or pel qui ras sto tu ver wi yan zo the and ing".split(
  " ",
);

/** Sentences of made-up words, some common and most rare, which repeat about as little as real prose. */
export function prose(length, seed = 1) {
  const { next, below, pick } = seeded(seed);
  const words = Array.from({ length: 3000 }, (_, rank) =>
    times(rank < 40 ? 1 : 2 + below(2), () => pick(SYLLABLES), ""),
  );
  const word = () => words[Math.floor(words.length ** next()) - 1];
  let text = "";
  while (text.length < length) text += `${times(6 + below(14), word, " ")}.${below(5) === 0 ? "\n\n" : " "}`;
  return text.slice(0, length);
}

export function chineseProse(length, seed = 1) {
  const { next, below } = seeded(seed);
  const character = () => String.fromCharCode(0x4e00 + Math.floor(3000 ** next()));
  let text = "";
  while (text.length < length) text += times(8 + below(20), character, "") + (below(3) === 0 ? "。" : "，");
  return text.slice(0, length);
}

export const fenced = (text) => `The file:\n\n\`\`\`\n${text}\n\`\`\`\n`;
export const asToolArgs = (content) => JSON.stringify({ path: "out.txt", content });
export const threeTimes = (reply) => `Draft:\n\n${reply}\n\nOnce more:\n\n${reply}\n\nFinal:\n\n${reply}`;

export const OPENING = "I opened the settings and compared both copies of the file.\n\n";
const LOOP_CHARS = 26_000;

function endless(make) {
  const random = seeded(7);
  let text = "";
  for (let index = 0; text.length < LOOP_CHARS; index++) text += make(index, random);
  return OPENING + text;
}

const sentences = prose(1500, 3)
  .split(/(?<=\.)\s+/)
  .slice(0, -1);
const rareWord = (index) => times(3, (place) => SYLLABLES[Math.floor(index / 20 ** place) % 20], "");
const STARTS = ["I will", "Let me", "Time to", "Going to", "Next I", "Better"];
const DEEDS = ["save it", "run the build", "open the page", "fix that line", "start", "send the patch"];

/** Each is OPENING and then a loop. */
export const LOOPS = {
  "one character": endless(() => "!"),
  "one emoji": endless(() => "🙂"),
  "mixed whitespace": endless((_, { pick }) => pick([" ", "  ", "\t", "\n"])),
  "one word": endless(() => "again "),
  "one line": endless(() => "Checking the result now.\n"),
  "one sentence": endless(() => "Perhaps the second copy overrides the first one. "),
  "a Chinese sentence": endless(() => "我需要再检查一下这个文件的内容。"),
  "a Russian sentence": endless(() => "Нужно ещё раз проверить этот файл и сравнить настройки. "),
  "a Thai phrase": endless(() => "ฉันต้องตรวจสอบไฟล์นี้อีกครั้ง"),
  "a paragraph": endless(() => `${sentences.slice(0, 5).join(" ")}\n\n`),
  "a long argument": endless(() => `${sentences.join(" ")}\n\n`),
  "a whole page": endless(() => `${prose(3500, 4)}\n\n`),
  "empty table rows": endless(() => "|   |   |   |\n"),
  "a numbered list of three items": endless((index) => `${index + 1}. ${sentences[index % 3]}\n`),
  "numbered headings": endless((index) => `## Step ${index + 1}: Check again\n${sentences[0]}\n\n`),
  "a sentence with a counter": endless((index) => `Pass ${index + 1} found nothing, so I will look one more time. `),
  "one long line of attempts": endless(
    (index) =>
      `${prose(340, 6)
        .replace(/\s+/g, " ")
        .replace(/(?:\S+ ){3}/g, `$&${index + 10} `)}. `,
  ),
  "bare counting": endless((index) => `${index + 1}, `),
  "shuffled sentences": endless((_, { pick }) => `${pick(sentences)} `),
  "shuffled intentions": endless((_, { pick }) => `${pick(STARTS)} ${pick(DEEDS)}.${pick([" ", "\n"])}`),
  "a word with variants": endless((_, { below, pick }) =>
    below(6) ? "value " : pick(["values ", "Value ", "value, "]),
  ),
  "a phrase that grows": endless((index) => `It is ${"very ".repeat(index + 1)}important to check the file.\n`),
  "a Japanese line": endless(() => "・設定ファイルをもう一度確認してから、サーバーを再起動することが大切です。\n\n"),
  "one frame with ever new words": endless(
    (index) =>
      `Or maybe the value is meant to come from the ${rareWord(index)}, but without knowing more about where that is kept and who set it, I can't work it out.\n\n`,
  ),
  "a paragraph with swapped words": endless(
    (_, { pick }) =>
      `${pick(["Wait", "Hmm", "But", "Actually"])}, ${sentences[0]} ${pick(["So", "Thus", "Then"])} ${sentences[1]}\n\n`,
  ),
};

function hanoi(disks, from = "A", to = "C", spare = "B") {
  if (disks === 0) return [];
  const move = `Move disk ${disks} from ${from} to ${to}`;
  return [...hanoi(disks - 1, from, spare, to), move, ...hanoi(disks - 1, spare, to, from)];
}

const random = seeded(11);
const name = () => times(3, () => random.pick(SYLLABLES), "");
const verse = (seed, lines) =>
  prose(2000, seed)
    .split(/\s+/)
    .slice(0, lines * 7)
    .map((word, index) => word + (index % 7 === 6 ? "\n" : " "))
    .join("");
const CHORUS = `[Chorus]\n${verse(50, 6)}\n`;
const GIFTS = verse(60, 12).split("\n").slice(0, 12);
const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/** Replies that repeat a great deal, and are what was asked for. */
export const REPETITIVE_WORK = {
  "a song that ends on its chorus three times": `${times(4, (index) => `${verse(index, 8)}\n${CHORUS}`)}${CHORUS}${CHORUS}`,
  "a cumulative song": times(
    12,
    (day) =>
      `On day ${day + 1} they sent to me\n${GIFTS.slice(0, day + 1)
        .reverse()
        .join("\n")}\n`,
  ),
  "a countdown song": times(
    99,
    (index) =>
      `${99 - index} green bottles on the wall, ${99 - index} green bottles.\nTake one down and pass it on, ${98 - index} green bottles on the wall.\n`,
  ),
  "a litany": times(60, (index) => `${verse(index, 1)}Hear us and keep us, now and always.\n`),
  "the moves of seven-disk Hanoi": hanoi(7)
    .map((move, index) => `${index + 1}. ${move}`)
    .join("\n"),
  FizzBuzz: times(500, (index) => `${(index + 1) % 3 ? "" : "Fizz"}${(index + 1) % 5 ? "" : "Buzz"}` || index + 1),
  "a truth table": times(
    128,
    (row) => `| ${times(7, (bit) => ((row >> bit) & 1 ? "True " : "False"), " | ")} | False |`,
  ),
  "a loan schedule": times(
    360,
    (month) =>
      `| ${month + 1} | 1,264.14 | ${(1083 - month * 2.9).toFixed(2)} | ${(180 + month * 2.9).toFixed(2)} | ${200000 - month * 555} |`,
  ),
  "a blank form": `| Name | Date | Signature |\n|---|---|---|\n${"|          |          |          |\n".repeat(60)}`,
  "a timetable": times(
    4,
    (week) =>
      `### Week ${week + 1}\n${times(7, (day) => `- ${DAYS[day]}: stretch for ten minutes, then run ${2 + week + (day % 3)} km at an easy pace`)}\n`,
  ),
  "a feature table": times(120, () => `| ${name()} | ${times(6, () => random.pick(["yes", "yes", "no"]), " | ")} |`),
  "a stack trace": fenced(`RangeError: too deep\n${"    at walk (src/tree.js:41:12)\n".repeat(100)}`),
  "a log": fenced(
    times(
      250,
      (index) =>
        `2026-03-01T10:${10 + (index >> 3)}:${10 + (index % 8) * 6}Z WARN connection refused, retrying in ${index % 5} s`,
    ),
  ),
  "a numeric CSV": fenced(times(1200, (index) => `${index},${random.below(1000)},${random.next().toFixed(4)},0,0`)),
  "an identity matrix": fenced(times(40, (row) => `[${times(40, (column) => +(row === column), ", ")}],`)),
  "a maze": fenced(times(41, () => times(30, () => random.pick(["+--", "+  "]), ""))),
  "a board of letters": fenced(times(40, (row) => (row % 13 ? `W${"G".repeat(58)}W` : "W".repeat(60)))),
  "a gene": times(100, () => times(60, () => random.pick([..."ACGT"]), "")),
  "test cases": fenced(
    times(
      80,
      () =>
        `test("${name()}", async () => {\n  const server = await startServer({ port: 0 });\n  const response = await server.request("/${name()}");\n  expect(response.status).toBe(200);\n  await server.close();\n});\n`,
    ),
  ),
  "letters from one template": times(
    12,
    () => `Dear ${name()},\n\n${sentences.slice(0, 5).join(" ")}\n\nRegards,\nThe office\n`,
  ),
  "a line of status for each host": times(
    80,
    () => `- ${name()}: the backup finished, every checksum was verified and the snapshot is kept for a month.`,
  ),
  "a paragraph of status for each host": times(
    40,
    () =>
      `The host ${name()} answered on the first try. Its certificate is valid, its disks are less than half full, no updates are waiting, and nothing in its log needs attention.\n`,
  ),
  "a paragraph for each month": times(
    24,
    (month) =>
      `In month ${month + 1} the balance is ${9000 - month * 371}. The payment is taken on the first working day, the interest is added after that, and whatever remains is carried over to the next month.\n`,
  ),
  "a diary to fill in": times(
    30,
    (day) => `## Day ${day + 1}\n\n- Breakfast: ________\n- Lunch: ________\n- Dinner: ________\n- Mood: ________\n`,
  ),
  "a line of exports": fenced(
    `export { ${times(60, () => ((type) => `type ${type} as ${type}`)(`ManagedAgentSessionEvent${random.pick(DAYS)}Error${random.pick(DAYS)}Object`), ", ")} };`,
  ),
  "a deep tree": fenced(
    `${times(30, (depth) => `${"    ".repeat(depth)}"${name()}": {`)}\n${times(30, (depth) => `${"    ".repeat(29 - depth)}}`)}`,
  ),
  "a thousand numbers": times(1000, (index) => index * 7 + 3, ", "),
  "a questionnaire": times(
    40,
    (index) =>
      `${index + 1}. ${verse(index, 1)}   - Strongly agree\n   - Agree\n   - Neither agree nor disagree\n   - Disagree\n   - Strongly disagree\n`,
  ),
  "a hundred lines": "I will close the gate behind me.\n".repeat(100),
  "announced numbered repeats": `Here it is 100 times:\n\n${times(100, (index) => `${index + 1}. I will close the gate behind me.`)}`,
  "an announced grid": `A 64 x 64 grid of zeros:\n${fenced(times(64, () => `[${times(64, () => 0, ", ")}],`))}`,
};
