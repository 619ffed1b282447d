// A call of the gateway's stream function, and the changes that the guard makes to it.
import { collapsed, noteAfter } from "../../dialect/openclaw/history.ts";
import { asOffered, messageOf, offerOf } from "../../dialect/openclaw/request.ts";
import { type Json, listOf } from "../../json/json.ts";
import type { EditableRequest } from "../../turn/layer.ts";
import type { OfferedTool } from "../../turn/message.ts";
import { type Step, turnsOf } from "../../turn/steps.ts";
import { raiseTemperature } from "../../turn/temperature.ts";

export interface EventStream extends AsyncIterable<Json> {
  result(): Promise<Json>;
}

export type StreamArguments = [model: Json, context: Json, options?: Json];
export type StreamFunction = (...args: StreamArguments) => EventStream | Promise<EventStream>;

/** It edits copies, since the context is the gateway's own state. */
export class AgentRequest implements EditableRequest {
  private messages: Json[];
  private assembled: Step[][] | undefined;
  private offers: OfferedTool[] | undefined;

  constructor(private readonly context: Json) {
    this.messages = [...context.messages];
  }

  turns(): Step[][] {
    const { messages } = this;
    this.assembled ??= turnsOf(
      messages.map((message, at) => messageOf(message, (copy) => messages.splice(at, 1, copy))),
    );
    return this.assembled;
  }

  offered(): OfferedTool[] {
    this.offers ??= listOf(this.context.tools).map(offerOf);
    return this.offers;
  }

  collapseLoops(): boolean {
    const messages = collapsed(this.messages);
    if (messages) [this.messages, this.assembled] = [messages, undefined];
    return messages !== undefined;
  }

  editedContext(): Json {
    const { context, messages } = this;
    const tools = context.tools && this.offered().map((offer, at) => asOffered(context.tools[at], offer));
    return { ...context, messages, tools };
  }
}

/** The call that asks again after a cut. */
export function retryOf([model, context, given]: StreamArguments): StreamArguments {
  const options = {
    ...given,
    // A temperature from the config is added by a wrapper further in (`createStreamFnWithExtraParams`), so it shows
    // only in the provider's own payload: at its root for OpenAI, and in `inferenceConfig` for Bedrock.
    onPayload(payload: Json, ...rest: unknown[]): unknown {
      raiseTemperature(payload?.inferenceConfig ?? payload);
      return given?.onPayload?.(payload, ...rest);
    },
  };
  raiseTemperature(options);
  const messages = [...context.messages, ...noteAfter(context.messages.at(-1), model)];
  return [model, { ...context, messages }, options];
}
