// Where the money went: by day and trigger, and the heaviest jobs, sessions and models.
import { cacheShareOf, type Spend } from "../layers/spend/amounts.ts";
import { jobIdOfSource } from "../layers/spend/sources.ts";
import { heaviest, OTHER_KEY, type SpendSummary } from "../layers/spend/summary.ts";
import { costText, tokensText } from "../layers/spend/wording.ts";
import type { Trigger } from "../openclaw/caller.ts";
import { dollars } from "../util/dollars.ts";
import { capitalized, count, withCommas } from "../util/printable.ts";
import { barChart } from "./chart.ts";
import { HEAVIEST_SHOWN, type ViewFacts } from "./facts.ts";
import { type Html, html } from "./html.ts";
import { dayName } from "./wording.ts";

/** In the order of the chart's stack. The keys are also classes of the style sheet. */
const TRIGGER_TITLES: Record<Trigger, string> = {
  person: "People",
  subagent: "Subagents",
  agent: "Other sessions",
  heartbeat: "Heartbeats",
  cron: "Jobs",
};

/** Bars are in dollars. Where nothing was billed by the token, they are in tokens. */
type Measure = "usd" | "tokens";

/** Without cents from $100, so that seven amounts fit side by side on a phone. */
const shortDollars = (usd: number): string => (usd < 100 ? dollars(usd) : `$${withCommas(Math.round(usd))}`);

/** The billed dollars in large figures, and whatever else there is beside them. */
export function headlineCost(spend: Spend): Html {
  const [first, ...rest] = costText(spend).split(" ");
  return html`<p><strong class="figure">${first}</strong> <span class="muted">${rest.join(" ")}</span></p>`;
}

function byDay({ byDay: days, byDayAndTrigger, byTrigger, usualUsd }: SpendSummary, measure: Measure): Html {
  const triggers = (Object.keys(TRIGGER_TITLES) as Trigger[]).filter((trigger) => byTrigger[trigger]);
  const format = measure === "usd" ? shortDollars : tokensText;
  const bars = Object.entries(byDayAndTrigger).map(([day, ofDay]) => ({
    label: dayName(day),
    parts: triggers.map((series) => ({ series, title: TRIGGER_TITLES[series], amount: ofDay[series]?.[measure] ?? 0 })),
  }));
  const hasChart = bars.length > 1;
  const line = hasChart && measure === "usd" ? usualUsd : undefined;
  const description = `${measure === "usd" ? "Dollars" : "Tokens"} by day, split by what started the work`;
  const cost = (spend: Spend | undefined): string => (spend?.requests ? costText(spend) : "");
  const legend = html`<ul class="legend">
    ${triggers.map((trigger) => html`<li><i class="${trigger}"></i>${TRIGGER_TITLES[trigger]} <b>${cost(byTrigger[trigger])}</b></li>`)}
    ${line !== undefined && html`<li><i class="usual"></i>A usual day <b>${dollars(line)}</b></li>`}
  </ul>`;
  if (!hasChart) return legend;
  const rows = Object.entries(days)
    .reverse()
    .map(
      ([day, spend]) => html`<tr><th scope="row">${dayName(day)}</th><td>${cost(spend)}</td>
        ${triggers.map((trigger) => html`<td>${cost(byDayAndTrigger[day]?.[trigger])}</td>`)}</tr>`,
    );
  return html`${measure === "tokens" && html`<p class="muted">Nothing was billed by the token, so the bars show tokens.</p>`}
    ${barChart(bars, { description, format, line })}${legend}
    <details class="figures"><summary data-key="figures">Figures by day</summary><div class="scrolls" tabindex="0"><table>
      <tr><th scope="col">Day</th><th scope="col">Total</th>${triggers.map((trigger) => html`<th scope="col">${TRIGGER_TITLES[trigger]}</th>`)}</tr>
      ${rows}
    </table></div></details>`;
}

function ranking<T extends Spend>(
  title: string,
  table: Record<string, T>,
  measure: Measure,
  nameOf: (key: string, spend: T) => string,
): Html | false {
  const top = heaviest(table, HEAVIEST_SHOWN);
  const most = Math.max(...top.map(([, spend]) => spend[measure])) || 1;
  const rows = top.map(
    ([key, spend]) => html`<li>
      <span class="name">${key === OTHER_KEY ? "Other work" : nameOf(key, spend)}</span><b>${costText(spend)}</b>
      <svg width="100%" height="4" aria-hidden="true"><rect width="${(100 * spend[measure]) / most}%" height="4" rx="2"/></svg>
      <small>${count(spend.requests, "request")}, ${tokensText(spend.tokens)} tokens, ${Math.round(100 * cacheShareOf(spend))}% cached</small>
    </li>`,
  );
  return top.length > 0 && html`<section class="card"><h2>${title}</h2><ol class="ranking">${rows}</ol></section>`;
}

export function spendSection({ spend: summary, sessionNames }: ViewFacts): Html {
  const { total, from, to, byJob, unreadableFiles } = summary;
  const period = from === to ? dayName(to) : `${dayName(from)} to ${dayName(to)}`;
  const measure = total.usd > 0 ? "usd" : "tokens";
  return html`<section class="card">
    <h2>Spend <span class="muted">${period}</span></h2>
    ${
      total.requests > 0
        ? html`${headlineCost(total)}${byDay(summary, measure)}`
        : html`<p class="empty">No request to a model was counted in this period. Each one shows here with its cost, by day, job, session and model.</p>`
    }
    ${total.estimatedUsd > 0 && costText(total).startsWith("~") && html`<p class="muted">~ marks an estimate, where a provider reported no usage.</p>`}
    ${unreadableFiles.length > 0 && html`<p class="muted">Left out: ${count(unreadableFiles.length, "damaged file")} of the stored spend.</p>`}
  </section>
  <div class="rankings">
    ${ranking("Heaviest jobs", summary.bySource, measure, (source, { name }) => byJob[jobIdOfSource(source) ?? ""]?.name ?? capitalized(name))}
    ${ranking("Heaviest sessions", summary.bySession, measure, (session) => capitalized(sessionNames.get(session) ?? session))}
    ${ranking("Heaviest models", summary.byModel, measure, (model) => model)}
  </div>`;
}
