import { styleText } from "node:util";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

export function paint(style: Style, text: string): string {
  const { stdout } = process;
  return stdout.isTTY && !process.env.NO_COLOR && stdout.hasColors() ? styleText(style, text) : text;
}

export const say = (...lines: string[]): void => void process.stdout.write(`${lines.join("\n")}\n`);
