// The page in a real Chromium: as a tab in a sandboxed frame, and as a file.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { renderFile } from "../../../src/page/page.ts";
import { REFRESH_SECONDS } from "../../../src/page/tab-script.ts";
import { launchBrowser } from "../../support/browser.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { serveTab, subjectAt, writeMorningAfter, writeRuns } from "../../support/page.ts";

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

const patiently = { timeout: 20_000 };

async function open(form, { jobName, options, hasClock } = {}) {
  const subject = subjectAt(temporaryFolder());
  await writeMorningAfter(subject.state, jobName);
  const { url, stop } = await serveTab(subject);
  const tab = await browser.newPage(options);
  onTestFinished(() => tab.close().then(stop));
  const [requests, errors] = [[], []];
  tab.on("request", (request) => requests.push(request.url().replace(url, "")));
  tab.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  tab.on("pageerror", (error) => errors.push(error.message));
  if (hasClock) await tab.clock.install();
  const file = path.join(subject.state, "page.html");
  if (form === "file") fs.writeFileSync(file, await renderFile(subject, 7));
  await tab.goto(form === "file" ? pathToFileURL(file).href : url);
  return { tab, page: tab.frames().at(-1), requests, errors, subject, url };
}

const backgroundOf = (page) => page.evaluate("getComputedStyle(document.body).backgroundColor");

test.each(["tab", "file"])("%s: the keyboard follows the links, and opens an event to its evidence", async (form) => {
  const { tab, page, errors } = await open(form);
  const view = () => page.locator(".view:visible").innerText();
  async function press(text) {
    for (let tries = 0; !(await page.evaluate("document.activeElement.innerText")).startsWith(text); tries++) {
      expect(tries).toBeLessThan(40);
      await tab.keyboard.press("Tab");
    }
    await tab.keyboard.press("Enter");
  }
  expect(await view()).toMatch(/\$113\.25.*inbox triage/s);
  await press("30 days");
  await expect.poll(view, patiently).toMatch(/\$236\.75.*disk use reached 96%/s);
  await press("coder");
  await expect.poll(view, patiently).not.toContain("inbox triage");
  expect(await view()).toMatch(/\$60\.00.*Killed bash/s);
  expect(await view()).not.toContain("crontab");
  await press("Cut the looping reply");
  expect(await view()).toMatch(/crontab once more.*"match":"qwen3-32b","mode":"observe".*chars\s+2412/s);
  expect(errors).toEqual([]);
});

test.each(["tab", "file"])("%s: markup in a name stays text, nothing is loaded, and it fits a phone", async (form) => {
  const jobName = `"'><img src=/x onerror=alert(1)></pre>${"W".repeat(80)}`;
  const { page, requests, errors } = await open(form, { jobName, options: { viewport: { width: 320, height: 640 } } });
  await page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true");
  expect(await page.locator(".verdict").innerText()).toContain(jobName);
  expect([await page.locator("img").count(), requests.length, errors]).toEqual([0, form === "tab" ? 2 : 1, []]);
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth")).toBeLessThanOrEqual(0);

  // The policy would also stop markup that had got in.
  await page.evaluate(`document.body.insertAdjacentHTML("beforeend", '<img src=/x onerror="document.title=1">')`);
  for (const blocked of [/image.*Content Security Policy/, /inline event handler.*Content Security Policy/])
    await expect.poll(() => errors.join("\n"), patiently).toMatch(blocked);
  expect(await page.title()).toBe("LLM Stream Guard");
});

test("a file is light or dark as the system is", async () => {
  const { tab, page } = await open("file", { options: { colorScheme: "dark" } });
  expect(await backgroundOf(page)).toBe("rgb(14, 16, 21)");
  await tab.emulateMedia({ colorScheme: "light" });
  expect(await backgroundOf(page)).toBe("rgb(250, 249, 247)");
});

test("the tab refreshes itself, and keeps its theme, its place and what was open", async () => {
  const { tab, page, subject, errors } = await open("tab", { hasClock: true });
  await page.getByRole("link", { name: "30 days" }).click();
  await page.getByText("disk use reached").waitFor(patiently);
  const theme = { type: "openclaw:widget-theme", mode: "dark", tokens: { surface: "#010203" } };
  await tab.evaluate(`frames[0].postMessage(${JSON.stringify(theme)}, "*")`);
  await page.getByText("Cut the looping reply").click();
  const top = await page.evaluate("scrollY");
  expect(top).toBeGreaterThan(0);

  writeRuns(subject.state, [{ id: "a3f9" }]);
  await tab.clock.runFor((REFRESH_SECONDS + 1) * 1000);
  await page.getByText("/guard stop a3f9").waitFor(patiently);
  await page.getByText("crontab once more").waitFor(patiently);
  expect([await page.evaluate("scrollY"), await backgroundOf(page), errors]).toEqual([top, "rgb(1, 2, 3)", []]);
  expect(await page.evaluate("document.activeElement.innerText")).toMatch(/^Cut the looping reply/);
});

test("the tab is only read, and is neither kept nor framed by another site", async () => {
  const { url, stop } = await serveTab(subjectAt(temporaryFolder()));
  onTestFinished(stop);
  expect(Object.fromEntries((await fetch(`${url}/page`)).headers)).toMatchObject({
    "cache-control": "no-store",
    "content-security-policy": expect.stringMatching(/^default-src 'none';.*frame-ancestors 'self'$/),
  });
  expect((await fetch(`${url}/page`, { method: "POST" })).status).toBe(405);
});
