// Whether each layer holds, on each route to a model.

import { LAYER_NAMES, LAYER_TITLES, type LayerState, type RouteCoverage, STATE_WORDS } from "../coverage/coverage.ts";
import { ROUTES } from "../transport/coverage.ts";
import { capitalized } from "../util/printable.ts";
import { type Html, html } from "./html.ts";

const TONES: Record<LayerState, string> = { on: "ok", observe: "warn", off: "off", unreached: "danger" };

function pill(title: string, state: LayerState, isRunning: boolean): Html {
  const words =
    state === "on" ? html`<span role="img" aria-label="guarded:">✓</span> ${title}` : `${title}: ${STATE_WORDS[state]}`;
  return html`<li class="pill ${isRunning ? TONES[state] : "off"}">${words}</li>`;
}

/** Models that share a route, and are guarded alike, take one row. */
function routeRows(routes: RouteCoverage[], isRunning: boolean): Html[] {
  const keyOf = ({ route, layers }: RouteCoverage): string => JSON.stringify([route, layers]);
  return [...new Map(routes.map((each) => [keyOf(each), each]))].map(([key, { route, layers }]) => {
    const models = routes.filter((each) => keyOf(each) === key).map(({ model }) => model);
    return html`<li>
      <div><span class="name">${ROUTES[route].title}</span><small>${models.join(", ")}</small></div>
      <ul class="layers">${LAYER_NAMES.map((layer) => pill(capitalized(LAYER_TITLES[layer]), layers[layer], isRunning))}</ul>
    </li>`;
  });
}

export const routesSection = (routes: RouteCoverage[], isRunning: boolean): Html => html`<section class="card">
  <h2>What is guarded ${!isRunning && html`<span class="muted">once a gateway runs with the guard</span>`}</h2>
  ${
    routes.length > 0
      ? html`<ul class="routes">${routeRows(routes, isRunning)}</ul>`
      : html`<p class="empty">The gateway's openclaw.json names no model. Each model that it names shows here, with its route and the layers that hold on it.</p>`
  }
</section>`;
