// Finds the owner's own chat as OpenClaw's heartbeat does (`resolveHeartbeatOwnerRoute` in 2026.9.6): the first person
// in commands.ownerAllowFrom, and otherwise the first in a channel's allowFrom. It goes by the config alone, so that
// `status` knows the answer without a gateway.
import { isObject, type Json, listOf } from "../json/json.ts";

export interface OwnerChat {
  channel: string;
  /** As `openclaw message send --target` takes it. */
  to: string;
  /** Missing for the channel's default account. */
  accountId?: string;
  /** Whether `/guard` answers that person. */
  mayCommand: boolean;
}

/** Keys of `channels` that are settings for all of them. */
const NOT_CHANNELS = ["defaults", "modelByChannel"];

/** What a person's id looks like. On Telegram a group's id is negative, and an @name may be a public channel. */
const PERSON_IDS = new Map([
  ["telegram", /^\d+$/],
  ["discord", /^\d{15,}$/],
  ["slack", /^[UW][A-Z0-9]+$/i],
  ["whatsapp", /^\+?\d+(@s\.whatsapp\.net)?$/],
  ["signal", /^(\+\d+|(uuid:)?[\da-f-]{36})$/i],
  ["matrix", /^@.+:.+$/],
]);
/** On any channel: a wildcard, a list of senders, or a room. */
const NO_PERSON = /\*|^[-#!&]|^(accessGroup|group|channel|room|conversation|chat_\w+):|^spaces\/|@g\.us$/i;
/** These take a bare id for a room's (OpenClaw's docs/cli/message.md). */
const NEEDS_USER_PREFIX = ["discord", "slack", "mattermost", "msteams"];
const CHANNEL_ALIASES = new Map([["tg", "telegram"]]);

interface ChannelAccount {
  channel: string;
  accountId?: string;
  allowFrom: string[];
}

const textsIn = (list: Json): string[] => listOf(list).map((entry) => String(entry ?? "").trim());

/** Each channel's default account comes first. */
function accountsIn(config: Json): ChannelAccount[] {
  return Object.entries<Json>(isObject(config?.channels) ? config.channels : {}).flatMap(([channel, own]) => {
    if (NOT_CHANNELS.includes(channel) || !isObject(own) || own.enabled === false) return [];
    const allowFrom = (account: Json): string[] =>
      textsIn(account?.allowFrom ?? account?.dm?.allowFrom ?? own.allowFrom ?? own.dm?.allowFrom);
    const defaultId = own.defaultAccount ?? "default";
    const named = Object.entries<Json>(isObject(own.accounts) ? own.accounts : {})
      .filter(([id, account]) => id !== defaultId && account?.enabled !== false)
      .map(([accountId, account]) => ({ channel, accountId, allowFrom: allowFrom(account) }));
    return [{ channel, allowFrom: allowFrom(own.accounts?.[defaultId]) }, ...named];
  });
}

/** Splits `CHANNEL:REST`. An id may hold a colon too, as Matrix's do, so the prefix counts only where it is expected. */
function withoutChannel(entry: string, channel: string): string {
  const [, prefix = "", rest = ""] = /^([a-z][\w-]*):(.*)$/is.exec(entry) ?? [];
  return (CHANNEL_ALIASES.get(prefix.toLowerCase()) ?? prefix.toLowerCase()) === channel ? rest.trim() : entry;
}

/** The id of the person whom an entry names on this channel, if it names one. */
function personIn(entry: string, channel: string): string | undefined {
  const rest = withoutChannel(entry, channel).replace(/^user:|^<@!?(?=\d+>$)|(?<=\d)>$/gi, "");
  const isOfAnotherChannel = /^(?!uuid:)[a-z][\w-]*:/i.test(rest);
  const isPerson = rest !== "" && !NO_PERSON.test(rest) && PERSON_IDS.get(channel)?.test(rest) !== false;
  return isPerson && !isOfAnotherChannel ? rest : undefined;
}

/** `resolveOwnerAllowFromList` in 2026.9.6 passes over `CHANNEL:user:ID`, so such an owner can't use commands. */
const mayCommand = (config: Json, channel: string, id: string | undefined): boolean =>
  id !== undefined &&
  textsIn(config?.commands?.ownerAllowFrom).some(
    (entry) => !/^[^:]+:user:/i.test(entry) && personIn(entry, channel) === id,
  );

export function findOwnerChat(config: Json): OwnerChat | undefined {
  const accounts = accountsIn(config);
  const people = (entries: string[], account: ChannelAccount): (ChannelAccount & { id: string })[] =>
    entries.flatMap((entry) => personIn(entry, account.channel) ?? []).map((id) => ({ ...account, id }));
  const owners = textsIn(config?.commands?.ownerAllowFrom).flatMap((entry) => {
    const places = accounts.flatMap((account) => people([entry], account));
    // A bare id may fit several channels, and only an account that admits the person is known to have a chat with them.
    const admitting = places.filter((place) => people(place.allowFrom, place).some(({ id }) => id === place.id));
    const isSure = ({ channel }: ChannelAccount): boolean =>
      withoutChannel(entry, channel) !== entry || PERSON_IDS.has(channel) || accounts.length === 1;
    return [...admitting, ...places.filter(isSure)];
  });
  const [found] = [...owners, ...accounts.flatMap((account) => people(account.allowFrom, account))];
  if (!found) return undefined;
  const { channel, accountId, id } = found;
  const to = NEEDS_USER_PREFIX.includes(channel) ? `user:${id}` : id;
  return { channel, to, accountId, mayCommand: mayCommand(config, channel, id) };
}

/** `setting` is `alert.chat`. A target that the owner names is taken as it is, and may be a group. */
export function chatFor(setting: string, config: Json): OwnerChat | undefined {
  const colon = setting.indexOf(":");
  if (colon < 0) return setting === "none" ? undefined : findOwnerChat(config);
  const prefix = setting.slice(0, colon).toLowerCase();
  const [channel, to] = [CHANNEL_ALIASES.get(prefix) ?? prefix, setting.slice(colon + 1).trim()];
  return { channel, to, mayCommand: mayCommand(config, channel, personIn(to, channel)) };
}
