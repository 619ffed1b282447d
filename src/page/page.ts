// The owner's page: a tab in OpenClaw's Control UI, and the same as one file.
import { createHash } from "node:crypto";
import { onlySecrets, redactedStart } from "../redact/redact.ts";
import { VERSION } from "../util/version.ts";
import { inSlices } from "../util/work.ts";
import { eventsSection } from "./events.ts";
import { agentsIn, type PageSubject, readPresent, readView, type ViewFacts } from "./facts.ts";
import { Html, html, serialize } from "./html.ts";
import { presentSection } from "./present.ts";
import { routesSection } from "./routes.ts";
import { spendSection } from "./spend.ts";
import { STYLE } from "./style.ts";
import { TAB_SCRIPT } from "./tab-script.ts";
import { anchorOf, type PageView, PERIOD_DAYS, periodName, queryOf } from "./view.ts";
import { type PageWords, wordsOf } from "./wording.ts";

/** Above any sentence, excerpt or field that the guard writes. */
const MAX_TEXT_CHARS = 4000;
/** A file holds every view that it links to, so this bounds its size. */
const MAX_AGENTS_IN_FILE = 12;

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** The page's Content-Security-Policy. It allows its own style sheet and script, and nothing else. */
export const PAGE_POLICY = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(TAB_SCRIPT)}; base-uri 'none'; form-action 'none'`;

interface PageForm {
  /** The last is shown first. */
  views: ViewFacts[];
  periods: number[];
  agents: string[];
  isTab: boolean;
}

function viewSection(view: ViewFacts, { periods, agents, isTab }: PageForm, words: PageWords): Html {
  const { days, agent } = view;
  const link = (to: PageView, text: string): Html =>
    html`<a href="${isTab ? queryOf(to) : `#${anchorOf(to)}`}" data-key="${anchorOf(to)}-${text}" aria-current="${String(anchorOf(to) === anchorOf(view))}">${text}</a>`;
  const agentLinks = [link({ days }, "All agents"), agents.map((each) => link({ days, agent: each }, each))];
  return html`<div class="view" id="${anchorOf(view)}">
    <div class="filters">
      <nav aria-label="Period">${periods.map((each) => link({ days: each, agent }, periodName(each)))}</nav>
      ${agents.length > 0 && html`<nav aria-label="Agent">${agentLinks}</nav>`}
    </div>
    ${spendSection(view)}
    ${eventsSection(view.events, words, `events --since ${view.spend.from}${agent ? ` --agent ${agent}` : ""}`)}
  </div>`;
}

async function render(subject: PageSubject, form: PageForm, now: number): Promise<string> {
  const present = await readPresent(subject, now);
  const words = wordsOf(subject);
  const page = html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${new Html([PAGE_POLICY])}">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>LLM Stream Guard</title>
  <style>${new Html([STYLE])}</style>
  ${form.isTab && html`<script>${new Html([TAB_SCRIPT])}</script>`}
</head>
<body>
  <header><h1>LLM Stream Guard</h1><p class="muted">As of ${words.time(now)} (${words.timeZone})</p></header>
  <main>
    ${presentSection(present, words)}
    <div>${form.views.map((view) => viewSection(view, form, words))}</div>
    ${routesSection(present.routes, subject.gateways.length > 0)}
  </main>
  <footer class="muted">Version ${VERSION}. This page only shows: it changes nothing.</footer>
</body>
</html>
`;
  const variables = onlySecrets(subject.variables());
  return inSlices(serialize(page, (text) => redactedStart(text, MAX_TEXT_CHARS, variables)));
}

/** The page for the gateway to serve. Its links ask for other views, and it refreshes itself. */
export async function renderTab(subject: PageSubject, view: PageView, now = Date.now()): Promise<string> {
  const views = [await readView(subject, view, now)];
  const agents = agentsIn(subject, views);
  const hasChoice = agents.length > 1 || view.agent !== undefined;
  return render(subject, { views, periods: PERIOD_DAYS, agents: hasChoice ? agents : [], isTab: true }, now);
}

/** The page as a file, which opens on the last `days`. It holds all its views, and has no script. */
export async function renderFile(subject: PageSubject, days: number, now = Date.now()): Promise<string> {
  const others = PERIOD_DAYS.filter((each) => each !== days);
  const viewsOf = async (agent?: string): Promise<ViewFacts[]> =>
    Promise.all([...others, days].map((each) => readView(subject, { days: each, agent }, now)));
  const ofAll = await viewsOf();
  const known = agentsIn(subject, ofAll);
  const agents = known.length > 1 ? known.slice(0, MAX_AGENTS_IN_FILE) : [];
  const views = [...(await Promise.all(agents.map(viewsOf))).flat(), ...ofAll];
  return render(subject, { views, periods: [...others, days].sort((a, b) => a - b), agents, isTab: false }, now);
}
