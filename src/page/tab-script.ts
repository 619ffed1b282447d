// What runs in the tab. The Control UI shows it in a sandboxed frame, which has no storage and can't fetch. So it
// refreshes by loading again, and keeps its place in the frame's name, which outlasts a load.

export const REFRESH_SECONDS = 30;

/** The Control UI posts its theme after each load and each change (OpenClaw 2026.9.6, docs/tools/show-widget.md). */
export const TAB_SCRIPT = `
const root = document.documentElement;
let kept = {};
try { kept = { ...JSON.parse(window.name) }; } catch {}
const keep = (place) => { window.name = JSON.stringify({ theme: kept.theme, place }); };

function applyTheme(theme) {
  root.dataset.mode = theme.mode;
  for (const [name, value] of Object.entries(theme.tokens ?? {})) root.style.setProperty("--" + name, value);
  kept.theme = theme;
  keep();
}
if (kept.theme) applyTheme(kept.theme);
addEventListener("message", ({ source, data }) => {
  if (source === parent && data?.type === "openclaw:widget-theme") applyTheme(data);
});

const keyed = () => [...document.querySelectorAll("[data-key]")];
addEventListener("DOMContentLoaded", () => {
  keep();
  if (!kept.place) return;
  for (const element of keyed()) {
    if (kept.place.open.includes(element.dataset.key)) element.parentElement.open = true;
    if (kept.place.focus === element.dataset.key) element.focus({ preventScroll: true });
  }
  scrollTo(0, kept.place.top);
});

function keepPlace() {
  keep({
    top: scrollY,
    open: keyed().filter((element) => element.parentElement.open).map((element) => element.dataset.key),
    focus: document.hasFocus() ? document.activeElement.dataset.key : undefined,
  });
}
addEventListener("click", ({ target }) => target.closest("a") && keepPlace());

let usedAt = 0;
for (const type of ["scroll", "keydown", "pointerdown"]) addEventListener(type, () => { usedAt = Date.now(); }, true);
const dueAt = Date.now() + ${REFRESH_SECONDS * 1000};
const timer = setInterval(() => {
  const isInUse = Date.now() - usedAt < 3000 || (document.hasFocus() && String(getSelection()) !== "");
  if (Date.now() < dueAt || document.hidden || !navigator.onLine || isInUse) return;
  clearInterval(timer);
  keepPlace();
  location.reload();
}, 1000);
`;
