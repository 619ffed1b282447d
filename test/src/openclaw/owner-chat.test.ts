import { expect, test } from "vitest";
import { chatFor } from "../../../src/openclaw/owner-chat.ts";
import { parseSettings } from "../../../src/settings/parse.ts";

const DISCORD = "123456789012345678";

function found(channels, ownerAllowFrom, setting = "owner") {
  const chat = chatFor(setting, { channels, commands: { ownerAllowFrom } });
  return chat && [chat.channel, chat.accountId, chat.to, chat.mayCommand ? "commands" : ""].filter(Boolean).join(" ");
}

test.each([
  [{ telegram: {} }, [" Telegram:7 "], "telegram 7 commands"],
  [{ telegram: {} }, [7], "telegram 7 commands"],
  [
    { telegram: {} },
    ["*", "telegram:*", "telegram:-1001", "telegram:@news", "discord:8", "tg:7"],
    "telegram 7 commands",
  ],
  [{ telegram: {} }, ["telegram:user:7"], "telegram 7"],
  [{ telegram: {}, discord: {} }, [`discord:${DISCORD}`, "telegram:7"], `discord user:${DISCORD} commands`],
  [{ telegram: {}, discord: { allowFrom: [DISCORD] } }, [DISCORD], `discord user:${DISCORD} commands`],
  [{ telegram: { enabled: false }, slack: {} }, ["telegram:7", "slack:C01", "slack:U01"], "slack user:U01 commands"],
  [{ irc: {}, matrix: {} }, ["matrix:!room:example.org", "@ada:example.org"], "matrix @ada:example.org commands"],
  [{ whatsapp: { allowFrom: ["*", "1@g.us", "accessGroup:family", "+15550100"] } }, [], "whatsapp +15550100"],
  [{ telegram: { accounts: { home: { allowFrom: [8] }, work: { allowFrom: [7] } } } }, [7], "telegram work 7 commands"],
  [{ telegram: { allowFrom: ["*"] }, defaults: { allowFrom: ["7"] } }, ["*"], undefined],
  [{ irc: { allowFrom: ["#room"] } }, ["telegram:7"], undefined],
  [undefined, "telegram:7", undefined],
])("with the channels %j and the owners %j, it is %s", (channels, owners, expected) => {
  expect(found(channels, owners)).toBe(expected);
});

test.each([
  ["none", undefined],
  ["Telegram:7", "telegram 7 commands"],
  ["telegram:-1001:topic:4", "telegram -1001:topic:4"],
])("the setting %s gives %s", (setting, expected) => {
  expect(found({ telegram: {} }, ["telegram:7"], setting)).toBe(expected);
});

test("alert.chat is taken in any case, and a target that is none gets a message", () => {
  const parsed = (chat) => parseSettings(JSON.stringify({ alert: { chat } }));
  expect([" None", "slack:user:U01"].map((chat) => parsed(chat).settings.alert.chat)).toEqual([
    "none",
    "slack:user:U01",
  ]);
  for (const chat of ["telegram", "telegram:*"]) expect(parsed(chat).problems[0].cause).toContain("a target such as");
});
