import { seeded } from "./random.ts";

export const OPENING = "The service reads its port from the environment. ";
export const UNIT = "I should look at the unit file again to be sure. ";
export const LOOP = OPENING + UNIT.repeat(1200);
export const ANSWER = "It is port 7070.";

export const repeatsIn = (value) => JSON.stringify(value).split(UNIT.trim()).length - 1;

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
  const { below, pick } = seeded(seed);
  const sentences = [];
  for (let size = 0; size < length; size += sentences.at(-1).length) {
    const words = Array.from({ length: 6 + below(14) }, () => pick(WORDS));
    sentences.push(`${words.join(" ")}.${below(5) === 0 ? "\n\n" : " "}`);
  }
  return sentences.join("").trim();
}

const user = (content) => ({ role: "user", content });
const chat = (message, said) => ({ model: "m", messages: [user("Which port is it?"), message, user(said)] });

/** The next request of a client that stored a reply, after the user has `said` more. */
export const NEXT_REQUEST = {
  "openai-completions": ({ text, thinking }, said) =>
    chat({ role: "assistant", content: text, reasoning_content: thinking }, said),
  "openai-responses": ({ output }, said) => ({
    model: "m",
    input: [user("Which port is it?"), ...output, user(said)],
  }),
  anthropic: ({ content }, said) => chat({ role: "assistant", content }, said),
  google: ({ text, thinking }, said) => ({
    contents: [
      {
        role: "model",
        parts: [
          { text: thinking, thought: true },
          { text, thoughtSignature: "c2ln" },
        ],
      },
      { role: "user", parts: [{ text: said }] },
    ],
  }),
  ollama: ({ text, thinking }, said) => chat({ role: "assistant", content: text, thinking }, said),
};
