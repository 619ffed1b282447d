import { Command, InvalidArgumentError, Option } from "commander";
import { auditFile } from "../../src/events/audit.ts";
import { readAudit } from "../../src/events/read-audit.ts";
import { count, printable } from "../../src/printable.ts";
import { example, type GatewayOptions, profileOption, stateOf } from "../options.ts";
import { paint, say } from "../terminal.ts";
import { clockOf, pageOf } from "./page.ts";
import { addEntry, dayOf, emptyTally } from "./tally.ts";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

function parseSince(text: string): Date {
  const [, amount, unit = ""] =
    /^(\d{1,4})\s*(m(?=$|in)|[hdw])(?:ins?|inutes?|ours?|ays?|eeks?)?$/i.exec(text.trim()) ?? [];
  // A capital M may be meant as months.
  if (amount && unit !== "M") return new Date(Date.now() - Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0));
  const date = new Date(`${text}T00:00`);
  if (!Number.isNaN(date.getTime()) && dayOf(date) === text) return date;
  throw new InvalidArgumentError("Give a span such as 30m, 24h, 7d or 2w, or a date such as 2026-01-31.");
}

async function report(options: GatewayOptions & { since: Date; json?: boolean }): Promise<void> {
  const { since } = options;
  const state = stateOf(options);
  const tally = emptyTally();
  const { unreadableLines, reachesBackTo } = await readAudit(state, (entry) => {
    if (Date.parse(entry.time) >= since.getTime()) addEntry(tally, entry);
  });
  const from = reachesBackTo && new Date(reachesBackTo) > since ? new Date(reachesBackTo) : since;
  if (options.json) return say(JSON.stringify({ version: 1, since: from, ...tally, unreadableLines }, null, 2));

  const page = pageOf(tally, from, new Date());
  const title = `LLM Stream Guard since ${clockOf(from)}${from === since ? "" : ", where the audit log begins"}`;
  const empty = `Nothing is recorded in ${auditFile(state)}. To see whether the guard is live: llm-stream-guard status`;
  say(paint("bold", title), ...(page.length > 0 ? page : [printable(empty)]));
  if (unreadableLines > 0) say("", `Left out: ${count(unreadableLines, "unreadable line")} of the audit log.`);
}

const sinceOption = new Option("--since <span>", "how far back: 24h, 7d, 2w, or a date");
export const reportCommand = new Command("report")
  .description("show what the guard has done, or in observe what it would have")
  .addOption(sinceOption.argParser(parseSince).default(parseSince("7d"), "7d"))
  .addOption(profileOption())
  .option("--json", "print JSON")
  .addHelpText("after", example("llm-stream-guard report --since 30d"))
  .action(report);
