// `report --html FILE`.
import fs from "node:fs";
import path from "node:path";
import { daysFrom, gatewayCalendar } from "../../src/layers/spend/days.ts";
import { KEPT_DAYS } from "../../src/layers/spend/ledger.ts";
import { profileIn } from "../../src/openclaw/paths.ts";
import { liveGatewayVariables } from "../../src/openclaw/variables.ts";
import type { PageSubject } from "../../src/page/facts.ts";
import { renderFile } from "../../src/page/page.ts";
import { DEFAULT_DAYS } from "../../src/page/view.ts";
import { PRIVATE_FILE } from "../../src/store/folder.ts";
import { liveGatewayRecords } from "../../src/store/gateway-starts.ts";
import { messageOf } from "../../src/util/errors.ts";
import { printable, shellWord } from "../../src/util/printable.ts";
import { type GatewayOptions, stateOf } from "../options.ts";
import { Refusal } from "../refusal.ts";
import { spendContextOf } from "../spend/context.ts";
import { say } from "../terminal.ts";

function subjectOf(options: GatewayOptions): PageSubject {
  const { profile = profileIn(process.env) } = options;
  const context = spendContextOf(stateOf(options));
  const gateways = liveGatewayRecords(context.state);
  return {
    ...context,
    variables: liveGatewayVariables(context.state, context.config),
    app: gateways[0]?.app,
    gateways,
    commandFor: (words) => `llm-stream-guard ${words}${profile ? ` --profile ${shellWord(profile)}` : ""}`,
  };
}

/** Spend is kept by the day, so the page begins with the whole day that holds `since`. */
function daysSince({ state, config }: PageSubject, since: Date): number {
  const dayOf = gatewayCalendar(state, config());
  return Math.max(1, Math.min(KEPT_DAYS, daysFrom(dayOf(since.getTime()), dayOf(Date.now())).length));
}

export async function writePage(file: string, options: GatewayOptions, since?: Date): Promise<void> {
  const subject = subjectOf(options);
  const page = await renderFile(subject, since ? daysSince(subject, since) : DEFAULT_DAYS);
  try {
    // It quotes replies and output, which only their owner can read in the store.
    fs.writeFileSync(file, page, { mode: PRIVATE_FILE });
  } catch (error) {
    throw new Refusal(
      printable(`Could not write the page: ${messageOf(error)}`),
      "Give --html the name of a file, in a folder that exists and that you may write to.",
    );
  }
  say(printable(`Wrote ${path.resolve(file)}. Open it in a browser.`));
}
