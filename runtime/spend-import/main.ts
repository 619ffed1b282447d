// `node spend_import.cjs STATE APP`: reads the spend of the days before the meter first ran. A gateway starts it once.
import os from "node:os";
import { importPastSpend } from "../../src/layers/spend/import.ts";
import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { PriceList } from "../../src/openclaw/prices.ts";
import { meterRecord } from "../../src/store/kinds.ts";
import { messageOf, orNothing } from "../../src/util/errors.ts";
import { count } from "../../src/util/printable.ts";

async function main(state: string, app: string): Promise<void> {
  orNothing(() => os.setPriority(os.constants.priority.PRIORITY_LOW));
  const until = meterRecord.read(state)?.startedAt;
  if (until === undefined) return;
  const config = readGatewayConfig(state, process.env);
  const prices = new PriceList(() => config);
  await prices.readCatalog(app);
  const [first, ...more] = await importPastSpend({ state, config, prices, until }).catch((error) => [messageOf(error)]);
  const importProblem =
    first && `${first.slice(0, 300)}${more.length > 0 ? `, and ${count(more.length, "more file")}` : ""}`;
  const record = meterRecord.read(state);
  if (record) meterRecord.write(state, { ...record, importedAt: Date.now(), importProblem });
}

main(process.argv[2] ?? "", process.argv[3] ?? "");
