import { styleText } from "node:util";
import { printable } from "../src/util/printable.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

export function paint(style: Style, text: string): string {
  const { stdout } = process;
  return stdout.isTTY && !process.env.NO_COLOR && stdout.hasColors() ? styleText(style, text) : text;
}

export const say = (...lines: string[]): void => void process.stdout.write(`${lines.join("\n")}\n`);

/** A table whose first column is aligned left, and the others right. Without rows it is left out. */
export function block(heading: string[], rows: string[][]): string[] {
  const all = [heading, ...rows.map(([name = "", ...rest]) => [`  ${printable(name)}`, ...rest])];
  const widths = all.reduce<number[]>((most, row) => row.map((cell, i) => Math.max(cell.length, most[i] ?? 0)), []);
  const [top = "", ...lines] = all.map((row) =>
    row
      .map((cell, i) => (i === 0 ? cell.padEnd(Math.max(widths[0] ?? 0, 36)) : cell.padStart(widths[i] ?? 0)))
      .join("  ")
      .trimEnd(),
  );
  return rows.length > 0 ? ["", paint("bold", top), ...lines] : [];
}
