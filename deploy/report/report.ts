import { Command, Option } from "commander";
import { auditFile } from "../../src/events/audit.ts";
import { createNamer } from "../../src/events/names.ts";
import { readAudit } from "../../src/events/read-audit.ts";
import { readSpend } from "../../src/layers/spend/summary.ts";
import { count, printable, printableJson } from "../../src/util/printable.ts";
import { aimedAt, example, type GatewayOptions, profileOption, stateOf } from "../options.ts";
import { spendContextOf } from "../spend/context.ts";
import { spendAsJson } from "../spend/json.ts";
import { spendInReport } from "../spend/view.ts";
import { paint, say } from "../terminal.ts";
import { writePage } from "./html.ts";
import { clockOf, pageOf } from "./page.ts";
import { sinceOption } from "./since.ts";
import { addEntry, emptyTally } from "./tally.ts";

export const nothingRecorded = (state: string): string =>
  `Nothing is recorded in ${auditFile(state)}. To see whether the guard is live: llm-stream-guard status`;

async function report(options: GatewayOptions & { since: Date; json?: boolean }): Promise<void> {
  const { since } = options;
  const state = stateOf(options);
  const tally = emptyTally();
  const named = createNamer(state);
  const { unreadableLines, reachesBackTo } = await readAudit(state, (entry) => {
    if (Date.parse(entry.time) >= since.getTime()) addEntry(tally, named(entry));
  });
  const from = reachesBackTo && new Date(reachesBackTo) > since ? new Date(reachesBackTo) : since;
  const spend = await readSpend(spendContextOf(state), { since });
  if (options.json)
    return say(printableJson({ version: 1, since: from, ...tally, spend: spendAsJson(spend), unreadableLines }, 2));

  const page = [...pageOf(tally, from, new Date()), ...spendInReport(spend, state)];
  const title = `LLM Stream Guard since ${clockOf(from)}${from === since ? "" : ", where the audit log begins"}`;
  say(paint("bold", title), ...(page.length > 0 ? page : [printable(aimedAt(options, nothingRecorded(state)))]));
  if (unreadableLines > 0) say("", `Left out: ${count(unreadableLines, "unreadable line")} of the audit log.`);
}

export const reportCommand = new Command("report")
  .description("show what the guard has done, or in observe what it would have")
  .addOption(sinceOption())
  .addOption(profileOption())
  .option("--json", "print JSON")
  .addOption(new Option("--html <file>", "write a page with the state, the spend and the events").conflicts("json"))
  .addHelpText("after", example("llm-stream-guard report --since 30d", "llm-stream-guard report --html guard.html"))
  .action(({ html, ...options }, command: Command) =>
    html === undefined
      ? report(options)
      : writePage(html, options, command.getOptionValueSource("since") === "default" ? undefined : options.since),
  );
