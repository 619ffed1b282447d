// The words of a message to the owner: what happened, to which job, what it cost, and the command to send next.
import { adviceOf, ownSourceOf, whatHappened } from "../events/events.ts";
import { dollars } from "../util/dollars.ts";
import { capitalized, count, duration } from "../util/printable.ts";
import { chatText, codeSpan } from "./chat-text.ts";
import type { Trouble } from "./troubles.ts";

/** What can follow `/guard`. Every other command is for the host. */
export const CHAT_COMMANDS = ["spend", "runs", "stop", "pause", "resume", "allow"] as const;
export const isChatCommand = (words: string): boolean => CHAT_COMMANDS.some((name) => name === words.split(" ")[0]);

/** An event that is older than this is not taken to be happening now. */
const LATE_MS = 120_000;

/** Who reads the message. */
export interface MessageReader {
  /** Whether `/guard` answers them. */
  mayCommand: boolean;
  /** Such as `openclaw --profile work guard`. */
  hostCommand: string;
}

function howToRun(command: string, { mayCommand, hostCommand }: MessageReader): string {
  return mayCommand && isChatCommand(command)
    ? `send ${codeSpan(`/guard ${command}`)}`
    : `run ${codeSpan(`${hostCommand} ${command}`)} on the host`;
}

const sentenceFrom = (clauses: (string | false | undefined)[], separator: string): string[] => {
  const text = clauses.filter(Boolean).join(separator);
  return text ? [`${capitalized(text)}.`] : [];
};

/** In the Markdown that OpenClaw turns into each channel's own markup. */
export function messageFor(
  trouble: Pick<Trouble, "entry" | "times" | "firstAt">,
  reader: MessageReader,
  now: number,
): string {
  const { entry, times, firstAt } = trouble;
  const source = ownSourceOf(entry);
  const run = source ? entry.run : undefined;
  const age = now - Date.parse(entry.time);
  const facts = [
    age > LATE_MS && `that was ${duration(age)} ago`,
    run?.usd !== undefined && `the run had cost ${dollars(run.usd)} in ${count(run.steps, "step")}`,
    times > 1 && `this has now happened ${count(times, "time")} in ${duration(now - firstAt)}`,
  ];
  const advice = adviceOf(entry) ?? [{ to: "see the details", command: `events ${entry.id}` }];
  const commands = advice.map(({ to, command }) => `to ${to}, ${howToRun(command, reader)}`);
  return [
    `LLM Stream Guard${source ? `, about ${chatText(source)}` : ""}: ${chatText(`${whatHappened(entry)}.`)}`,
    ...sentenceFrom(facts, ", and "),
    ...sentenceFrom(commands, "; "),
  ].join(" ");
}
