// The page's style sheet. The variables are named as the Control UI's theme names them, so in the tab the owner's own
// theme replaces them. Their values follow its default theme in OpenClaw 2026.9.6.
export const STYLE = `
:root {
  color-scheme: light dark;
  --surface: light-dark(#faf9f7, #0e1015);
  --card: light-dark(#fff, #161920);
  --text: light-dark(#403c35, #bcbcc0);
  --text-strong: light-dark(#211e1a, #f4f4f5);
  --muted: light-dark(#6e6960, #8b8b94);
  --border: light-dark(#e8e4dc, #1e2028);
  --border-strong: light-dark(#d6d0c5, #2e3040);
  --accent: light-dark(#bd4531, #ff5c5c);
  --ok: light-dark(#166534, #22c55e);
  --warn: light-dark(#92400e, #f59e0b);
  --danger: light-dark(#b91c1c, #f87171);
  --radius: 10px;
  --font-body: "Instrument Sans", -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, sans-serif;
  --font-mono: "JetBrains Mono", ui-monospace, Menlo, Consolas, monospace;
  --wash: color-mix(in srgb, var(--text) 8%, transparent);
}
:root[data-mode=light] { color-scheme: light; }
:root[data-mode=dark] { color-scheme: dark; }
.ok { --tone: var(--ok); }
.warn, .notable { --tone: var(--warn); }
.danger { --tone: var(--danger); }
.off { --tone: var(--muted); }
.routine { --tone: var(--border-strong); }
.person { --tone: light-dark(#376fbd, #72a7ed); }
.subagent { --tone: light-dark(#8652ba, #b595e8); }
.agent { --tone: light-dark(#b34885, #df8cb9); }
.heartbeat { --tone: light-dark(#0d9488, #14b8a6); }
.cron { --tone: light-dark(#d9822b, #eaa36a); }

* { box-sizing: border-box; margin: 0; min-width: 0; }
body {
  max-width: 1120px; margin: auto; padding: 20px clamp(12px, 3vw, 28px);
  background: var(--surface); color: var(--text); font: 14px/1.5 var(--font-body); overflow-wrap: anywhere;
}
header { display: flex; flex-wrap: wrap; gap: 0 16px; justify-content: space-between; align-items: baseline; margin-bottom: 14px; }
footer { margin-top: 16px; font-size: 12px; }
h1, h2, h4, b, strong, .name { color: var(--text-strong); }
h1 { font-size: 20px; font-weight: 650; letter-spacing: -.02em; }
h2, h4, b { font-size: inherit; font-weight: 600; }
h2 { margin-bottom: 6px; }
h2 .muted { font-weight: 400; margin-left: 4px; }
h3 { margin: 14px 0 4px; color: var(--muted); font-size: 11px; font-weight: 600; letter-spacing: .05em; text-transform: uppercase; }
ul, ol { padding: 0; list-style: none; }
small { display: block; font-size: 12px; }
small, .muted, .empty, dt { color: var(--muted); }
time { white-space: nowrap; }
code, pre, dd { font: 12.5px/1.5 var(--font-mono); }
code, pre { border-radius: 6px; background: var(--wash); color: var(--text-strong); }
code { padding: 2px 6px; -webkit-box-decoration-break: clone; box-decoration-break: clone; }
pre { padding: 10px 12px; white-space: pre-wrap; }
code, .setting { -webkit-user-select: all; user-select: all; }
summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }

main, .view, .now, .rankings { display: grid; gap: 12px; }
.rankings { grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)); }
.rankings:not(:has(*)) { display: none; }
.card { padding: 16px; border: 1px solid var(--border); border-radius: var(--radius); background: var(--card); }
.pill {
  display: inline-block; padding: 1px 9px; border-radius: 99px; font-size: 12px; font-weight: 600;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 12%, transparent);
}
p > .pill { margin-right: 3px; }
.today p + p { margin-top: 4px; }
.figure { font-size: 28px; font-weight: 650; letter-spacing: -.02em; line-height: 1.3; }
.advice { margin-top: 6px; line-height: 1.7; }
.advice code { display: inline-block; padding-block: 1px; }
.empty { max-width: 70ch; }

.verdict { border-color: color-mix(in srgb, var(--tone) 40%, var(--border)); background: color-mix(in srgb, var(--tone) 5%, var(--card)); }
.verdict h2 { display: flex; gap: 10px; align-items: center; font-size: 20px; letter-spacing: -.01em; }
.sign { flex: none; width: 26px; border-radius: 50%; background: var(--tone); color: var(--card); font-size: 15px; font-weight: 700; line-height: 26px; text-align: center; }
.concerns > li { padding-top: 8px; color: var(--text-strong); }
.concerns .advice { color: var(--text); }
.runs > li { display: flex; flex-wrap: wrap; gap: 0 12px; justify-content: space-between; padding: 4px 0; }

/* A file holds several views. The one that the address names is shown, or else the last. */
.view:not(:target, :last-child), .view:target ~ .view { display: none; }
.view { scroll-margin-top: 100vh; }
.filters { display: flex; flex-wrap: wrap; gap: 8px 12px; margin-top: 10px; }
nav { display: flex; flex-wrap: wrap; gap: 2px; padding: 3px; border-radius: var(--radius); background: var(--wash); }
nav a { padding: 6px 12px; border-radius: calc(var(--radius) - 3px); color: inherit; font-size: 13px; text-decoration: none; }
nav a:hover { color: var(--text-strong); }
nav a[aria-current=true] { background: light-dark(var(--card), var(--border-strong)); color: var(--text-strong); font-weight: 600; }

.chart { display: block; margin: 8px 0; overflow: visible; }
.chart rect { fill: var(--tone); }
.chart text { font-size: 11px; fill: var(--muted); }
.chart .amount { fill: var(--text-strong); stroke: var(--card); stroke-width: 4px; paint-order: stroke; }
.chart .axis { stroke: var(--border-strong); }
.chart .usual { stroke: var(--muted); stroke-dasharray: 3 4; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; font-size: 13px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 3px; background: var(--tone); }
.legend .usual { width: 14px; height: 4px; border-top: 1px dashed var(--muted); border-radius: 0; }
.figures summary { width: fit-content; padding-top: 8px; color: var(--muted); font-size: 13px; }
.scrolls { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 0 4px 14px; border-bottom: 1px solid var(--wash); font-weight: 400; text-align: right; white-space: nowrap; }
th { color: var(--muted); }
th:first-child { padding-left: 0; text-align: left; }

.ranking > li { display: grid; grid-template-columns: 1fr fit-content(50%); gap: 3px 12px; padding-top: 8px; }
.ranking b { text-align: right; }
.ranking svg, .ranking small { grid-column: 1 / -1; }
.ranking svg { border-radius: 2px; background: var(--wash); fill: var(--accent); }

.events > li:last-child { margin-bottom: -6px; }
.events > li, .routes > li + li { border-top: 1px solid var(--wash); }
.events summary { position: relative; display: block; padding: 9px 24px 9px 18px; }
.events summary::-webkit-details-marker { display: none; }
.events summary::before, .events summary::after { content: ""; position: absolute; top: 16px; width: 8px; height: 8px; }
.events summary::before { left: 0; border-radius: 50%; background: var(--tone); }
.events summary::after { right: 4px; border: solid var(--muted); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
.events [open] > summary::after { rotate: 45deg; }
.events summary:hover::after { border-color: var(--accent); }
.evidence { padding: 0 0 14px 18px; font-size: 13px; }
.evidence h4 { margin: 12px 0 4px; }
.evidence p + pre { margin-top: 6px; }
dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: 1px 14px; align-items: baseline; }

.routes > li { display: flex; flex-wrap: wrap; gap: 6px 16px; justify-content: space-between; align-items: center; padding: 8px 0; }
.routes > li > div { flex: 1 1 260px; }
.layers { display: flex; flex-wrap: wrap; gap: 6px; }

@media (min-width: 720px) { .now { grid-template-columns: 1fr calc((100% - 24px) * 2 / 3 + 12px); } }
@media (pointer: coarse) { nav a { padding-block: 10px; } }
`;
