// The top of the page: whether all is well, what to do if not, today's spend and what is running.
import { boundReached } from "../events/kinds/spend.ts";
import type { Pause } from "../layers/spend/pauses.ts";
import type { SpendSummary } from "../layers/spend/summary.ts";
import { tokensText } from "../layers/spend/wording.ts";
import { progressOf } from "../runs/runs.ts";
import { dollars } from "../util/dollars.ts";
import { capitalized, count } from "../util/printable.ts";
import { eventRows } from "./events.ts";
import type { PresentFacts } from "./facts.ts";
import { type Html, html } from "./html.ts";
import { headlineCost } from "./spend.ts";
import type { PageWords } from "./wording.ts";

const RUNS_SHOWN = 6;
/** Today is pointed out from this many times the usual, as the default notice about spend does. */
const UNUSUAL_TIMES = 2;

function pauseItem({ bound, agent, at }: Pause, words: PageWords): Html {
  const reason = bound
    ? capitalized(boundReached(bound))
    : `You have paused ${agent ? `the agent ${agent}` : "all requests to the models"}`;
  const end = bound?.period === "month" ? "next month" : "tomorrow";
  return html`<li><p><span class="pill danger">Paused</span> ${reason}. <span class="muted">Since ${words.time(at)}.</span></p>
    ${words.advice(bound ? `go on before ${end}` : "go on", "resume")}</li>`;
}

function verdict({ pauses, outages, flaws, lastDay }: PresentFacts, words: PageWords): Html {
  const concerns = pauses.length + outages.length + flaws.length;
  // The event that began a pause would say the same again.
  const beganPause = (event: object): boolean =>
    pauses.some(
      ({ bound }) => bound && Object.entries(bound).every(([key, value]) => Reflect.get(event, key) === value),
    );
  const earlier = lastDay.groups.filter(({ latest }) => !beganPause(latest));
  const tone = pauses.length + outages.length > 0 ? "danger" : concerns > 0 ? "warn" : "ok";
  const calm = earlier.length > 0 ? "All is well now" : "All is well";
  return html`<section class="card verdict ${tone}">
    <h2><span class="sign" aria-hidden="true">${concerns > 0 ? "!" : "✓"}</span>${concerns > 0 ? `${count(concerns, "thing")} to look at` : calm}</h2>
    ${
      concerns === 0
        ? html`<p class="muted">The guard is on, and nothing is paused.</p>`
        : html`<ul class="concerns">
      ${pauses.map((pause) => pauseItem(pause, words))}
      ${outages.map((outage) => html`<li><p><span class="pill danger">Failing</span> ${outage}</p></li>`)}
      ${flaws.length > 0 && html`<li>${flaws.map((flaw) => html`<p>${flaw}</p>`)}${words.advice("see what to do", "status")}</li>`}
    </ul>`
    }
    ${earlier.length > 0 && html`<h3>In the last 24 hours</h3>${eventRows(earlier, words, "recent")}`}
  </section>`;
}

function besideUsual({ total, usualUsd }: SpendSummary): Html {
  if (!usualUsd) return html`<p class="muted">The usual day is known after three days with a cost.</p>`;
  const times = total.usd / usualUsd;
  const pill =
    times >= UNUSUAL_TIMES && html`<span class="pill warn">${times.toFixed(times < 10 ? 1 : 0)}× the usual</span> `;
  return html`<p>${pill}A usual day costs ${dollars(usualUsd)}.</p>`;
}

const todayCard = (today: SpendSummary): Html => html`<section class="card today">
  <h2>Spent today</h2>
  ${headlineCost(today.total)}
  ${besideUsual(today)}
  <p class="muted">${count(today.total.requests, "request")}, ${tokensText(today.total.tokens)} tokens</p>
</section>`;

function runsCard({ runs, now }: PresentFacts, words: PageWords): Html {
  const [oldest] = runs;
  const rows = runs.slice(0, RUNS_SHOWN).map(
    (run) => html`<li><span class="name">${capitalized(run.name)} <code>${run.id}</code></span>
      <span class="muted">${progressOf(run, now)}</span></li>`,
  );
  return html`<section class="card">
    <h2>Running now</h2>
    ${
      oldest
        ? html`<ul class="runs">${rows}</ul>
      ${runs.length > RUNS_SHOWN && words.advice(`list all ${runs.length}`, "runs")}
      ${words.advice(runs.length > 1 ? "stop the first" : "stop it", `stop ${oldest.id}`)}`
        : html`<p class="muted">Nothing is running.</p>`
    }
  </section>`;
}

export const presentSection = (facts: PresentFacts, words: PageWords): Html =>
  html`${verdict(facts, words)}<div class="now">${todayCard(facts.today)}${runsCard(facts, words)}</div>`;
