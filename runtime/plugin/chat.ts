// The answer to /guard.

import { type AuditEntry, sentenceOf } from "../../src/events/events.ts";
import { latestEntries } from "../../src/events/read-audit.ts";
import { type CommandCall, isFromOwner } from "../../src/openclaw/owner.ts";
import type { Preload } from "../patches/patch.ts";
import { healthOf } from "./health.ts";

/** As many as fit in one message on every channel. */
const EVENTS_SHOWN = 5;
const MAX_SENTENCE_CHARS = 300;

const NOT_THE_OWNER = "LLM Stream Guard answers only the gateway's owner, whom commands.ownerAllowFrom names.";

/** In a code block, a name that a model chose can't become a link or a mention. */
function lineOf(entry: AuditEntry): string {
  const time = new Date(entry.time).toISOString().slice(5, 16).replace("T", " ");
  const sentence = sentenceOf(entry).replaceAll("`", "'").slice(0, MAX_SENTENCE_CHARS).toWellFormed();
  return `${time}  ${String(entry.id).replace(/\W/g, "").slice(0, 16)}  ${sentence}`;
}

function summary(guard: Preload): string {
  const { state, version, modes, failedPatches, watchdog } = healthOf(guard);
  const layers = Object.entries(modes).map(([layer, mode]) => `${layer} ${mode}`);
  const troubles = [
    ...failedPatches.map((name) => `The ${name} patch no longer holds.`),
    ...(watchdog === "not running" ? ["The watchdog is not running."] : []),
  ];
  const events = latestEntries(state, EVENTS_SHOWN).map(lineOf);
  return [
    `LLM Stream Guard ${version}: ${layers.join(", ")}.`,
    ...(troubles.length > 0 ? [`${troubles.join(" ")} On the host, run \`openclaw guard status\`.`] : []),
    ...(events.length > 0
      ? [
          "Latest events (UTC):",
          "```",
          ...events,
          "```",
          "For one in full, run `openclaw guard events ID` on the host.",
        ]
      : ["No events yet."]),
  ].join("\n");
}

export function answerCommand(guard: Preload, call: CommandCall): { text: string } {
  if (!isFromOwner(call)) return { text: NOT_THE_OWNER };
  const text = guard.failOpen("the /guard command", () => summary(guard));
  return { text: text ?? "LLM Stream Guard can't read its own state. On the host, run `openclaw guard status`." };
}
