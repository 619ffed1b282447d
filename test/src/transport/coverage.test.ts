import fs from "node:fs";
import { expect, test } from "vitest";
import { coverageOf, ROUTES } from "../../../src/transport/coverage.ts";

const PAGE = new URL("../../../docs/routes.md", import.meta.url).pathname;

// `npx vitest run coverage -u` rewrites the table's rows.
test("the table on the routes page is what the transports declare", async () => {
  const rows = Object.entries(ROUTES).map(([route, { title }]) => {
    const cells = Object.values(coverageOf(route)).map((words) => words ?? "No");
    return `| ${[title, ...cells].join(" | ")} |\n`;
  });
  const page = fs.readFileSync(PAGE, "utf8").replace(/(\| --- \|\n)(?:\|.*\n)*/, (_, rule) => rule + rows.join(""));
  await expect(page).toMatchFileSnapshot(PAGE);
});
