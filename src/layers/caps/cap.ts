// Holds every tool result in a request to its limit. A result reads the same in each later request, for the sake of
// the provider's prompt cache: its cut depends only on itself, its batch and what came before.

import { LRUCache } from "lru-cache";
import type { Answered } from "../../openclaw/calls.ts";
import { trackInstructions } from "../../openclaw/instructions.ts";
import { FREE_ENDING_BYTES } from "../../openclaw/results/command.ts";
import { plainRule, type Rule, ruleFor } from "../../openclaw/results/rules.ts";
import { MIN_BYTES } from "../../openclaw/results/shape.ts";
import { capOf, forInstructions } from "../../settings/cap-limits.ts";
import type { CapSettings } from "../../settings/caps.ts";
import { isExempt } from "../../settings/caps.ts";
import { mostWhole } from "../../truncate/ends.ts";
import { NOTICE_BYTES } from "../../truncate/notice.ts";
import type { EditableRequest } from "../../turn/layer.ts";
import type { Work } from "../../util/work.ts";
import { batchesOf } from "./batches.ts";
import { createCuts, type Keeper } from "./cuts.ts";

/** A request is sent again within minutes or not at all. */
const REMEMBERED_SAVINGS = 1000;

export interface Saving {
  tool: string;
  bytes: number;
  keptOutBytes: number;
}

export interface CapOptions extends Keeper {
  settings: CapSettings;
  /** Leaves every request as it is. */
  isObserving: boolean;
  /** A result that its own rule failed on is cut as plain text. */
  onFault(error: unknown): void;
}

/** Called once for each cut, when it is first sent. */
type OnSaving = (saving: Saving, args: Answered["args"], sent: string) => void;

/** Returns whether it has changed the request. */
export type CapResults = (request: Pick<EditableRequest, "turns" | "offered">, onSaving?: OnSaving) => Work<boolean>;

interface Item {
  answered: Answered;
  rule: Rule;
  text: string;
  isInstruction?: boolean;
}

/** The most that each may have of `total`, when those that need less leave the rest to the others. */
function fairShare(sizes: number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

const ANY = Number.POSITIVE_INFINITY;

/** A command's status line comes on top of its limit, as a notice does. */
const OVERHEAD_BYTES = NOTICE_BYTES + FREE_ENDING_BYTES;

export function createCapper(options: CapOptions): CapResults {
  const { settings, isObserving } = options;
  const cut = createCuts(settings, options);
  const batch = capOf("batch", settings);
  const reported = new LRUCache<string, true>({ max: REMEMBERED_SAVINGS });

  function report(onSaving: OnSaving, answered: Answered, place: number, before: string, after: string): void {
    const { tool, args, result } = answered;
    if (before === after) return;
    const key = JSON.stringify([place, result.id, before.length, after.length, after.slice(0, 64), after.slice(-64)]);
    const keptOutBytes = Buffer.byteLength(before) - Buffer.byteLength(after);
    if (!reported.get(key) && keptOutBytes > 0)
      onSaving({ tool, bytes: Buffer.byteLength(before), keptOutBytes }, args, after);
    reported.set(key, true);
  }

  /** Under `balanced`, source, whole files and results that only the gateway limits don't count towards a batch. */
  const isShared = ({ rule }: Item): boolean =>
    batch.slack.bytes === 0 || !(rule.isSource || rule.isWholeFile || (rule.bytes === ANY && rule.chars === ANY));

  return function* (request, onSaving = () => {}) {
    const hasCursor = request
      .offered()
      .some(({ definition, schema }) => /^read$/i.test(definition.name) && schema?.properties?.cursor);
    const isInstruction = trackInstructions();
    const batches = batchesOf(request.turns().flat());
    const isTurnsStart = batches.at(-1)?.laterTurns !== 0;
    const edits: Item[] = [];

    function itemOf(answered: Answered): Item {
      try {
        const isSpared = isInstruction(answered.tool, answered.args);
        const rule = isSpared ? forInstructions(ruleFor(answered, settings)) : ruleFor(answered, settings);
        const text = cut(answered, rule, hasCursor);
        return { answered, rule, text, isInstruction: isSpared && text === answered.result.text };
      } catch (error) {
        options.onFault(error);
        const [plain, rule] = [{ ...answered, args: {} }, plainRule(settings)];
        return { answered: plain, rule, text: cut(plain, rule, hasCursor) };
      }
    }

    function tighten(item: Item, limit: Partial<Rule>): void {
      item.rule = { ...item.rule, ...limit, slack: { ...item.rule.slack, bytes: 0 } };
      item.text = cut(item.answered, item.rule, hasCursor);
    }

    function* shareOut(items: Item[]): Work<void> {
      const sizes = items.length > 1 ? items.map(({ text }) => Buffer.byteLength(text)) : [];
      if (sizes.reduce((total, size) => total + size, 0) <= mostWhole(batch).bytes) return;
      const share = fairShare(sizes, batch.bytes);
      for (const item of items.filter((_, index) => (sizes[index] ?? 0) > share))
        yield tighten(item, { bytes: Math.min(item.rule.bytes, Math.max(MIN_BYTES, share - OVERHEAD_BYTES)) });
    }

    for (const [place, { results, laterReplies, laterTurns }] of batches.entries()) {
      const items: Item[] = [];
      for (const answered of results.filter(({ tool }) => !isExempt(settings, tool))) {
        yield;
        const item = itemOf(answered);
        if (!item.isInstruction) items.push(item);
      }
      yield;
      yield* shareOut(items.filter(isShared));
      for (const item of items) {
        const { answered, rule } = item;
        if (laterReplies === 0) report(onSaving, answered, place, answered.result.text, item.text);
        const { afterTurns, chars } = settings.aged;
        const fresh = item.text;
        if (afterTurns > 0 && laterTurns > afterTurns && fresh.length > chars) {
          const bytes = Math.min(item.rule.bytes, Buffer.byteLength(fresh));
          tighten(item, { chars: Math.min(rule.chars, chars), bytes });
          if (laterTurns === afterTurns + 1 && isTurnsStart) report(onSaving, answered, place, fresh, item.text);
        }
        if (item.text !== answered.result.text) edits.push(item);
      }
    }

    if (isObserving) return false;
    for (const { answered, text } of edits) answered.result.replace?.(text);
    return edits.length > 0;
  };
}
