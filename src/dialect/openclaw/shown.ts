// The reply as the gateway has seen it, over all its attempts, and the events that add to it.
import { type Json, listOf } from "../../json/json.ts";
import { ownReply } from "./history.ts";
import { type Earlier, splicedEvent, splicedMessage } from "./splice.ts";

/** The gateway runs any other call only once the whole reply is there. */
export const runsAtOnce = (event: Json): boolean => event.type === "toolcall_end" && event.toolCall?.async === true;

export class ShownReply {
  private readonly model: Json;
  private earlier: Earlier | undefined;
  /** The message so far: as the present attempt has it, and as the gateway does. */
  private latest: Json;
  private partial: Json;
  /** The last block of text, by its deltas, since a message may be ahead of its events. */
  private text = "";
  private textIndex = 0;
  /** How many blocks the gateway has stored, up to a call that it has begun to run. */
  private stored = 0;

  constructor(model: Json) {
    this.model = model;
  }

  get hasText(): boolean {
    return this.text !== "";
  }

  /** Takes an event of the provider's, and returns it as the gateway is to get it, if at all. */
  add(event: Json): Json {
    this.latest = event.partial ?? this.latest;
    if (event.type === "start" && this.partial) return undefined;
    const shown = this.earlier ? splicedEvent(this.earlier, event, this.latest) : event;
    this.partial = shown?.partial ?? this.partial;
    if (event.type === "text_delta") {
      this.text = shown.contentIndex === this.textIndex ? this.text + event.delta : event.delta;
      this.textIndex = shown.contentIndex;
    }
    if (runsAtOnce(event)) {
      this.stored = this.textIndex = shown.contentIndex + 1;
      this.text = "";
    }
    return shown;
  }

  /** What follows is another attempt's. */
  resume(): void {
    this.earlier = this.text ? { blocks: this.blocks(), text: this.text } : undefined;
    this.latest = undefined;
  }

  /** The present attempt's final message, as that of the whole reply. */
  whole(message: Json): Json {
    return this.earlier ? splicedMessage(this.earlier, message) : message;
  }

  /** What stands after a cut. */
  message(): Json {
    const message = ownReply(this.model, this.text);
    return { ...message, content: [...this.blocks(), ...message.content] };
  }

  *say(text: string): Generator<Json> {
    const contentIndex = this.textIndex;
    if (!this.partial) yield { type: "start", partial: this.message() };
    if (!this.text) yield { type: "text_start", contentIndex, partial: this.message() };
    this.text += text;
    this.partial = this.message();
    yield { type: "text_delta", contentIndex, delta: text, partial: this.partial };
  }

  *close(): Generator<Json> {
    const message = this.message();
    yield { type: "text_end", contentIndex: this.textIndex, content: this.text, partial: message };
    yield { type: "done", reason: "stop", message };
  }

  /** Those before the text. Thinking, and a call that has not begun to run, leave only their places. */
  private blocks(): Json[] {
    return listOf(this.partial?.content)
      .slice(0, this.textIndex)
      .map((block, index) =>
        index < this.stored || block.type === "text" ? block : { type: "thinking", thinking: "" },
      );
  }
}
