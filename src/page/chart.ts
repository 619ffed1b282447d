// A chart of stacked bars. Widths are in percent and heights in pixels, so that its text keeps its size on a phone.
import { sum } from "../util/sum.ts";
import { type Html, html } from "./html.ts";

const PLOT = { top: 18, bottom: 168, height: 190 };
const BAR_SHARE = 0.64;
/** As many as fit side by side on a phone. */
const MAX_LABELS = 7;
/** An amount that is not nothing stays visible beside a far larger one. */
const MIN_BAR_PIXELS = 1.5;
/** A text that is centred on a narrow bar this near an end would stick out, so it is aligned with the bar's side. */
const EDGE_PERCENT = 8;
const ANCHORS = ["start", "middle", "end"];

export interface ChartBar {
  label: string;
  /** From the bottom up. `series` is a class of the style sheet. */
  parts: { series: string; title: string; amount: number }[];
}

export interface ChartOptions {
  description: string;
  format(amount: number): string;
  /** A dashed line across the chart. */
  line?: number;
}

const totalOf = ({ parts }: ChartBar): number => sum(parts, ({ amount }) => amount);

export function barChart(bars: ChartBar[], { description, format, line }: ChartOptions): Html {
  const totals = bars.map(totalOf);
  const tallest = totals.indexOf(Math.max(...totals));
  const pixelsPerUnit = (PLOT.bottom - PLOT.top) / (Math.max(...totals, line ?? 0) || 1);
  const slot = 100 / bars.length;
  const isRoomy = bars.length <= MAX_LABELS;
  const labelEvery = isRoomy ? 1 : Math.ceil(bars.length / (MAX_LABELS - 2));

  function barAt({ label, parts }: ChartBar, i: number): Html {
    let top = PLOT.bottom;
    const rectangles = parts.map(({ series, title, amount }) => {
      const height = amount > 0 ? Math.max(MIN_BAR_PIXELS, amount * pixelsPerUnit) : 0;
      top -= height;
      return (
        height > 0 &&
        html`<rect class="${series}" x="${slot * (i + (1 - BAR_SHARE) / 2)}%" y="${top}" width="${slot * BAR_SHARE}%" height="${height}"><title>${label}, ${title}: ${format(amount)}</title></rect>`
      );
    });
    const anchor = isRoomy
      ? 1
      : Number((i + 0.5) * slot > EDGE_PERCENT) + Number((i + 0.5) * slot > 100 - EDGE_PERCENT);
    const text = (y: number, words: string, kind: string): Html =>
      html`<text class="${kind}" x="${slot * (i + anchor / 2)}%" y="${y}" text-anchor="${ANCHORS[anchor]}">${words}</text>`;
    return html`${rectangles}
      ${top < PLOT.bottom && (isRoomy || i === tallest) && text(Math.max(11, top - 5), format(totals[i] ?? 0), "amount")}
      ${(bars.length - 1 - i) % labelEvery === 0 && text(PLOT.height - 5, label, "day")}`;
  }

  const across = (y: number, kind: string): Html => html`<line class="${kind}" x1="0" x2="100%" y1="${y}" y2="${y}"/>`;
  return html`<svg class="chart" width="100%" height="${PLOT.height}" role="img" aria-label="${description}">
    ${across(PLOT.bottom + 0.5, "axis")}${line !== undefined && across(PLOT.bottom - line * pixelsPerUnit, "usual")}${bars.map(barAt)}
  </svg>`;
}
