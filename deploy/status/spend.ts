import fs from "node:fs";
import path from "node:path";
import { type Json, listOf } from "../../src/json/json.ts";
import { isPriced } from "../../src/layers/spend/amounts.ts";
import { addDays, gatewayCalendar } from "../../src/layers/spend/days.ts";
import { jobsToEnable } from "../../src/layers/spend/failed-jobs.ts";
import { ledgerFolder, readLedgerSync } from "../../src/layers/spend/ledger.ts";
import { listPauses } from "../../src/layers/spend/pauses.ts";
import type { LedgerRow } from "../../src/layers/spend/rows.ts";
import { tabulate } from "../../src/layers/spend/summary.ts";
import { costText } from "../../src/layers/spend/wording.ts";
import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { releaseHas } from "../../src/openclaw/releases.ts";
import { routesIn } from "../../src/openclaw/routes.ts";
import type { Settings } from "../../src/settings/schema.ts";
import type { SpendLimit } from "../../src/settings/spend.ts";
import { meterRecord } from "../../src/store/kinds.ts";
import { messageOf } from "../../src/util/errors.ts";
import { gentlest } from "../../src/util/mode.ts";
import { count } from "../../src/util/printable.ts";
import { disabledSentence, enableCommand } from "../spend-commands.ts";
import type { Check, Deployment, Remark } from "./section.ts";
import { info, ok, problem, warning } from "./section.ts";

/** The limits that count only dollars, and so never stop a model with no price. */
const dollarLimits = (settings: Settings): string[] =>
  (["turn", "day", "month"] as const)
    .filter((period) =>
      [settings, ...settings.agents]
        .map(({ spend }): SpendLimit => spend?.[period] ?? {})
        .some(({ usd, tokens, requests }) => usd !== undefined && tokens === undefined && requests === undefined),
    )
    .map((period) => `spend.${period}.usd`);

/** Those that the meter has seen without a price, and those in the config to which nothing can give one. */
function unpricedModels(config: Json, app: string | undefined, rows: LedgerRow[]): string[] {
  const metered = Object.entries(tabulate([["", rows]]).byModel);
  const names = [...metered.map(([model]) => model), ...routesIn(config, app).map(({ model }) => model)];
  return [...new Set(names)].filter((name) => {
    const [provider = "", ...id] = name.split("/");
    const entry = listOf(config.models?.providers?.[provider]?.models).find((model) => model?.id === id.join("/"));
    const spend = metered.find(([model]) => model === name)?.[1];
    if (isPriced(entry?.cost) || (spend && spend.usd + spend.subscriptionUsd > 0)) return false;
    if (spend?.unpricedRequests) return true;
    // A model with no `cost` inherits one if the provider is in OpenClaw's catalog.
    const mayInherit =
      entry?.cost?.input === undefined && (!app || fs.existsSync(path.join(app, "dist", "extensions", provider)));
    return entry !== undefined && !mayInherit;
  });
}

function meterRemarks({ state, settings, install }: Deployment, config: Json): Remark[] {
  const today = gatewayCalendar(state, config)(Date.now());
  const { days, unreadable } = readLedgerSync(state, addDays(today, -6));
  const { total } = tabulate([[today, days.get(today) ?? []]]);
  const limits = dollarLimits(settings);
  const rows = [...days.values()].flat().filter((row) => !row.isImported);
  const unpriced = limits.length > 0 ? unpricedModels(config, install?.app, rows) : [];
  const howToPrice = "Give it a cost under models.providers in openclaw.json, or add tokens or requests to the limit.";
  if (fs.existsSync(ledgerFolder(state))) fs.accessSync(ledgerFolder(state), fs.constants.W_OK);
  return [
    total.requests > 0
      ? ok(`today: ${costText(total)}, in ${count(total.requests, "request")}`)
      : info("no request today"),
    ...unpriced.map((model) => problem(`${model} has no price, so ${limits.join(" and ")} can't stop it`, howToPrice)),
    ...unreadable.map((name) =>
      warning(`${path.join(ledgerFolder(state), name)} is damaged, and is left out`, "Delete it."),
    ),
  ];
}

export const checkSpend: Check = (deployment) => {
  const { state, settings, install, openclawCommand } = deployment;
  const config = readGatewayConfig(state, process.env);
  const context = { state, settings: () => settings, config: () => config };
  const mode = gentlest(settings.mode, settings.spend.mode);
  const [pauses, jobs] = [listPauses(context), jobsToEnable(context)];
  const remarks: Remark[] = [];
  try {
    if (mode !== "off") remarks.push(...meterRemarks(deployment, config));
  } catch (error) {
    remarks.push(problem(`the meter can't use ${ledgerFolder(state)}: ${messageOf(error)}`));
  }
  remarks.push(
    ...pauses.map(({ message }) => warning(message.replace(/\. To go on.*/, ""), "To go on: llm-stream-guard resume")),
  );
  remarks.push(...jobs.map((job) => warning(disabledSentence(job), enableCommand(openclawCommand, job))));
  const { importProblem } = meterRecord.read(state) ?? {};
  if (importProblem) remarks.push(info(`some earlier spend could not be imported: ${importProblem}`));
  if (mode !== "off" && install && !releaseHas(install.app, "runContext")) {
    const blind =
      "heartbeats count as a person's turns, and so may webhooks and subagents while other sessions are at work";
    remarks.push(info(`on this release ${blind}. No default pauses those; your own limits do`));
  }
  return { name: "spend", title: "Spend", facts: { mode, pauses, jobsToEnable: jobs }, remarks };
};
