// As much of Telegram's bot API as a command and its answer need.
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";

export async function startTelegram() {
  const updates = [];
  const answers = [];
  const envelope = (id, user) => ({
    message_id: id,
    date: Math.round(Date.now() / 1000),
    chat: { id: user, type: "private" },
  });

  async function resultOf(method, body) {
    if (method === "getMe") return { id: 100, is_bot: true, first_name: "Bot", username: "test_bot" };
    if (method === "getWebhookInfo") return { url: "" };
    if (method === "getUpdates")
      return sleep(
        200,
        updates.filter(({ update_id }) => update_id >= (body.offset ?? 0)),
      );
    if (method !== "sendMessage") return true;
    return { ...envelope(1000 + answers.push(body.text), Number(body.chat_id)), text: body.text };
  }

  const server = http.createServer(async (request, response) => {
    const result = await resultOf(path(request), JSON.parse((await text(request)) || "{}"));
    response.setHeader("content-type", "application/json").end(JSON.stringify({ ok: true, result }));
  });
  const path = ({ url }) => /(\w+)(\?|$)/.exec(url)[1];
  await once(server.listen(0, "127.0.0.1").unref(), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** All that the bot has sent. */
    answers,
    /** The bot's answer to a user's command. */
    async command(user, words) {
      const [id, before] = [updates.length + 1, answers.length];
      const entities = [{ type: "bot_command", offset: 0, length: words.split(" ")[0].length }];
      const from = { id: user, is_bot: false, first_name: `User ${user}` };
      updates.push({ update_id: id, message: { ...envelope(id, user), from, text: words, entities } });
      await expect.poll(() => answers.length, { timeout: 90_000 }).toBeGreaterThan(before);
      return answers[before];
    },
  };
}
