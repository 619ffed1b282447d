// Matches tool calls to their results, and sorts a conversation's messages into turns and steps.
import { carriesImages, GATEWAY_BRIDGE, isGatewayMessage } from "../openclaw/turns.ts";
import type { Message, ToolCall, ToolResult } from "./message.ts";
import { isRetryNote } from "./retry-note.ts";

export interface StepCall extends ToolCall {
  /** Missing while the call runs, and where its result has no text. */
  result?: ToolResult;
}

/** One reply of the model, with the results of its calls. */
export interface Step {
  /** Its place in its turn, from 0. */
  index: number;
  calls: StepCall[];
  /** The words of a reply without calls. */
  text?: string;
  /** It has thinking that any change to the steps before it would void. */
  isSigned?: boolean;
  /** One of its results has an image. */
  hasImage?: boolean;
}

/** Some providers give calls no ids, or the same ones in every reply. */
function openCallFor({ id, name }: ToolResult, calls: StepCall[]): StepCall | undefined {
  const byId = id === undefined ? undefined : calls.find((call) => !call.result && call.id === id);
  return byId ?? calls.find((call) => !call.result && !(id && call.id) && (!name || call.name === name));
}

/** Takes messages one at a time. A turn begins when the person speaks, and with any prompt after a final reply. */
export class StepAssembler {
  /** The steps of the turn under way. A caller that has dealt with them may remove all but the last. */
  steps: Step[] = [];
  /** The steps of every turn, the last of which is `steps`. */
  readonly turns: Step[][] = [this.steps];
  private isInReply = false;

  /** `firstIndex` is the place of the first step, where the conversation's start is not at hand. */
  constructor(private firstIndex = 0) {}

  add({ calls, results, text, isUser, isSigned }: Message): void {
    if (results) for (const result of results) this.addResult(result);
    if (calls && !isRetryNote(text) && text !== GATEWAY_BRIDGE) {
      // One reply may be several messages: its text, and then each call.
      const step = (this.isInReply && this.steps.at(-1)) || this.beginStep();
      for (const { id, name, args } of calls) step.calls.push({ id, name, args, result: undefined });
      step.text = step.calls.length > 0 ? undefined : text;
      step.isSigned ||= isSigned;
      this.isInReply = true;
    } else if (isUser) this.addPrompt(text ?? "");
  }

  private beginStep(): Step {
    const last = this.steps.at(-1);
    const step = { index: last ? last.index + 1 : this.firstIndex, calls: [], hasImage: false };
    this.steps.push(step);
    return step;
  }

  private addResult(result: ToolResult): void {
    const step = this.steps.at(-1) ?? this.beginStep();
    const call = openCallFor(result, step.calls);
    if (call) call.result = result;
    else step.calls.push({ id: result.id, name: result.name, args: undefined, result });
    step.hasImage ||= result.hasImage === true;
    this.isInReply = false;
  }

  private addPrompt(text: string): void {
    const step = this.steps.at(-1);
    this.isInReply = false;
    if (step?.calls.length && (isRetryNote(text) || isGatewayMessage(text))) step.hasImage ||= carriesImages(text);
    else if (step) {
      this.steps = [];
      this.firstIndex = 0;
      this.turns.push(this.steps);
    }
  }
}

/** The steps of each turn. The last turn is the one under way, and may have none. */
export function turnsOf(messages: Message[], firstIndex?: number): Step[][] {
  const assembler = new StepAssembler(firstIndex);
  for (const message of messages) assembler.add(message);
  return assembler.turns;
}
