export const OPENING = "The service reads its port from the environment. ";
export const UNIT = "I should look at the unit file again to be sure. ";
export const LOOP = OPENING + UNIT.repeat(1200);
export const ANSWER = "It is port 7070.";

export const repeatsIn = (value) => JSON.stringify(value).split(UNIT.trim()).length - 1;

/** Numbers in [0, 1) that are the same for the same seed. */
export function seeded(seed) {
  let state = seed + 0x9e3779b9;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
}

const WORDS = `the a of and to in is that it for on with as was by at from this but not are or an they which one were
  all we when there can has more if will would about up out so what some into only other new could time these two may
  first then any like now such over our even most after also many before must through years where much way well should
  because each those people how little state good very make world still own see work long here between both life being
  under never day same another know while last might great old year off come since against go right used take three
  river garden engine window harbour lantern orchard journey signal winter market bridge letter island naïve café 港 🙂`.split(
  /\s+/,
);

/** Text that is as varied as prose, though it says nothing. */
export function prose(length, seed = 1) {
  const random = seeded(seed);
  const sentences = [];
  for (let size = 0; size < length; size += sentences.at(-1).length) {
    const words = Array.from(
      { length: 6 + Math.floor(random() * 14) },
      () => WORDS[Math.floor(random() * WORDS.length)],
    );
    sentences.push(`${words.join(" ")}.${random() < 0.2 ? "\n\n" : " "}`);
  }
  return sentences.join("").trim();
}
