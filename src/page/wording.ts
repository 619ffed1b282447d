// Small parts that several sections of the page share.
import { gatewayZone } from "../layers/spend/days.ts";
import { orNothing } from "../util/errors.ts";
import type { PageSubject } from "./facts.ts";
import { type Html, html } from "./html.ts";

const DAY_FORMAT = { month: "short", day: "numeric" } as const;
const TIME_FORMAT = { ...DAY_FORMAT, hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;

let dayFormat: Intl.DateTimeFormat | undefined;

/** "Jan 31" for 2026-01-31. */
export function dayName(day: string): string {
  dayFormat ??= new Intl.DateTimeFormat("en-US", { ...DAY_FORMAT, timeZone: "UTC" });
  return dayFormat.format(Date.parse(day));
}

/** What the sections need to word a time or a command. */
export interface PageWords {
  state: string;
  timeZone: string;
  /** As in "Jan 31, 07:05", in the owner's time zone. */
  time(time: string | number): Html;
  /** As in "To let it go on, send /guard allow 3fa85f64". */
  advice(to: string, command: string): Html;
}

export function wordsOf({ state, config, commandFor }: PageSubject): PageWords {
  const formatIn = (timeZone?: string) => new Intl.DateTimeFormat("en-US", { ...TIME_FORMAT, timeZone });
  const format = orNothing(() => formatIn(gatewayZone(state, config()))) ?? formatIn();
  return {
    state,
    timeZone: format.resolvedOptions().timeZone,
    time: (time) => html`<time datetime="${new Date(time).toISOString()}">${format.format(new Date(time))}</time>`,
    advice(to, words) {
      const command = commandFor(words);
      const [verb, place] = command.startsWith("/") ? ["send", "in the chat"] : ["run", "on the host"];
      return html`<p class="advice">To ${to}, ${verb} <code>${command}</code> ${place}.</p>`;
    },
  };
}
