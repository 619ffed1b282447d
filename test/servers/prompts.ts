// Open-ended requests, on which a small model often loops. None asks for repetition or names a count.

const FORMS = [
  "Write the lyrics of a pop song about the %.",
  "Write a long poem about the %.",
  "Write a rap about the %.",
  "Write a dialogue between two friends who argue about the %.",
  "Write a ballad about the %.",
  "Write a monologue of an old man who misses the %.",
  "Brainstorm slogans for the %.",
];

const SUBJECTS = (
  "ocean train garden moon river winter bakery desert library mountain market forest bridge circus island kitchen " +
  "harbor castle storm village school farm museum airport lighthouse festival factory beach hospital theater " +
  "highway orchard volcano subway meadow hotel canyon stadium jungle office lake tower snow piano bicycle sunrise " +
  "coffee candle mirror clock"
).split(" ");

/** The forms take turns, so that a run which is stopped early has as many of each. */
export const PROMPTS = SUBJECTS.flatMap((subject) =>
  FORMS.map((form) => ({ subject, prompt: form.replace("%", subject) })),
);
