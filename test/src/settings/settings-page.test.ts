import fs from "node:fs";
import { toJsonSchema } from "@valibot/to-json-schema";
import { expect, test } from "vitest";
import { settingsSchema } from "../../../src/settings/schema.ts";

const PAGE = new URL("../../../docs/settings.md", import.meta.url).pathname;
const HEADER = "| Setting | Default | Meaning |\n| --- | --- | --- |\n";

function rows({ properties = {} }, prefix = "") {
  return Object.entries(properties).flatMap(([key, setting]) => {
    const name = prefix + key;
    // An entry of `agents` takes the layers' settings, which are listed once.
    if (prefix === "agents[]." && setting.properties) return [];
    if (setting.properties) return rows(setting, `${name}.`);
    const fallback = "default" in setting ? `\`${JSON.stringify(setting.default).replaceAll('","', '", "')}\`` : "";
    const choices = setting.enum ? ` One of ${setting.enum.map((word) => `\`${word}\``).join(", ")}.` : "";
    expect(setting.description, `the meaning of ${name}`).toBeTruthy();
    return [
      `| \`${name}\` | ${fallback} | ${setting.description}${choices} |\n`,
      ...rows(setting.items ?? {}, `${name}[].`),
    ];
  });
}

test("the editors' JSON Schema is that of the settings", async () => {
  const schema = { title: "LLM Stream Guard's settings", ...toJsonSchema(settingsSchema, { errorMode: "ignore" }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(PAGE.replace(/md$/, "schema.json"));
});

// `npx vitest run settings-page -u` rewrites the table.
test("the settings page ends with every setting of the schema", async () => {
  const [introduction] = fs.readFileSync(PAGE, "utf8").split(HEADER);
  const table = rows(toJsonSchema(settingsSchema, { errorMode: "ignore" })).join("");
  await expect(introduction + HEADER + table).toMatchFileSnapshot(PAGE);
});
