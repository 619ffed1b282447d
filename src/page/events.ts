// The events, each opening to its evidence and to the command or setting that would change it.
import { adviceOf, descriptorOf, ownSourceOf, whatHappened } from "../events/events.ts";
import { fieldsOf } from "../events/evidence.ts";
import { settingsFile } from "../store/settings.ts";
import { orNothing } from "../util/errors.ts";
import { capitalized, count, withCommas } from "../util/printable.ts";
import { sum } from "../util/sum.ts";
import type { EventGroup, EventList } from "./facts.ts";
import { type Html, html } from "./html.ts";
import type { PageWords } from "./wording.ts";

function details({ latest, times, firstTime, excerpt, setting }: EventGroup, words: PageWords): Html {
  const descriptor = descriptorOf(latest);
  const caveat = orNothing(() => descriptor?.passingCaveat?.(latest));
  return html`<div class="evidence">
    ${times > 1 && html`<p>This is the latest of ${withCommas(times)} like it since ${words.time(firstTime)}.</p>`}
    ${adviceOf(latest)?.map(({ to, command }) => words.advice(to, command))}
    ${excerpt && html`<h4>${descriptor?.excerpt?.title}</h4><pre>${excerpt}</pre>`}
    ${
      setting &&
      html`<h4>To let it pass next time</h4>
      <p>Merge this into <code>${settingsFile(words.state)}</code>, where a list replaces a list. ${caveat}</p>
      <pre class="setting">${JSON.stringify(setting)}</pre>`
    }
    <h4>Evidence</h4>
    <dl><dt>id</dt><dd>${latest.id}</dd>${fieldsOf(latest).map(([name, text]) => html`<dt>${name}</dt><dd>${text}</dd>`)}</dl>
  </div>`;
}

/** `list` keeps apart the rows of one event in two lists, so that a refresh opens the right one again. */
export function eventRows(groups: EventGroup[], words: PageWords, list: string): Html {
  const rows = groups.map((group) => {
    const { latest, times, isNotable } = group;
    const source = ownSourceOf(latest);
    return html`<li><details>
      <summary data-key="${list}-${latest.id}" class="${isNotable ? "notable" : "routine"}">
        <span class="name">${whatHappened(latest)}.</span>
        <small>${words.time(latest.time)}${source && html` · ${capitalized(source)}`}${times > 1 && html` · <b>${count(times, "time")}</b>`}</small>
      </summary>
      ${details(group, words)}
    </details></li>`;
  });
  return html`<ul class="events">${rows}</ul>`;
}

export function eventsSection({ groups, total, reachesBackTo }: EventList, words: PageWords, command: string): Html {
  const part = (title: string, isNotable: boolean): Html | false => {
    const own = groups.filter((group) => group.isNotable === isNotable);
    return own.length > 0 && html`<h3>${title}</h3>${eventRows(own, words, "all")}`;
  };
  const notShown = total - sum(groups, ({ times }) => times);
  const extent = reachesBackTo
    ? html`the newest ${withCommas(total)}, since ${words.time(reachesBackTo)}`
    : withCommas(total);
  return html`<section class="card">
    <h2>Events ${total > 0 && html`<span class="muted">${extent}</span>`}</h2>
    ${part("Worth a look", true)}${part("Routine", false)}
    ${total === 0 && html`<p class="empty">The guard had nothing to do in this period. When it cuts a loop, slows a stuck run, caps some output, stops a command or pauses a job, that shows here with its evidence.</p>`}
    ${(notShown > 0 || reachesBackTo) && words.advice(`list ${reachesBackTo ? "all of them" : `the other ${withCommas(notShown)}`}`, command)}
  </section>`;
}
