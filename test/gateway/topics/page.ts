import { expect, onTestFinished, test } from "vitest";
import { releaseHas } from "../../../src/openclaw/releases.ts";
import { launchBrowser } from "../../support/browser.ts";
import { ANSWER, LOOP } from "../../support/replies.ts";
import { APP, gateway } from "../gateway.ts";

const hasTabs = releaseHas(APP, "pluginTabs");
const patiently = { timeout: 60_000 };

test.runIf(hasTabs)("it needs the gateway's token", async () => {
  const statusWith = async (token) => (await gateway.get("/llm-stream-guard/page", token)).status;
  expect([await statusWith(undefined), await statusWith("wrong")]).toEqual([200, 401]);
});

test.runIf(hasTabs)("it is a tab of the Control UI, takes its theme, and follows its own links", async () => {
  const answers = [LOOP, ANSWER].map((text) => ({ blocks: [{ text }] }));
  await gateway.turn(answers, { agent: "coder" });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const tab = await browser.newPage({ colorScheme: "dark" });
  await tab.goto(gateway.controlUi("/guard"));
  const page = tab.frameLocator("iframe[title=Guard]");
  await page.getByRole("link", { name: "coder" }).click(patiently);
  await page.locator("[aria-current=true]", { hasText: "coder" }).waitFor(patiently);
  expect(await page.locator("main").innerText()).toMatch(
    /All is well.*Heaviest models.*Cut the looping reply.*✓ Loops/s,
  );

  const mode = () => page.locator("html").getAttribute("data-mode");
  await expect.poll(mode, patiently).toBe("dark");
  await tab.emulateMedia({ colorScheme: "light" });
  await expect.poll(mode, patiently).toBe("light");
});
