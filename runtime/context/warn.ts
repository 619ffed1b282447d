import { printable } from "../../src/printable.ts";

export function warn(message: string): void {
  // Unlike a bare write, console.error survives a closed stderr.
  console.error(`[LLM Stream Guard] ${printable(message)}`);
}
