// What the layers know of an agent's work on one message, whichever route carries it.
import type { Json } from "../json/json.ts";
import type { CallOrigin } from "../openclaw/caller.ts";

/** Which model is asked. */
export interface ModelTarget {
  url: URL;
  model?: string;
  /** The gateway's name for the provider, where the transport knows it. */
  provider?: string;
  /** The gateway's `cost` of the model, in dollars for a million tokens of each kind, where the transport knows it. */
  price?: Json;
  /** The sign-in is a subscription, under which nobody is billed by the token. */
  isSubscription?: boolean;
}

/** What a transport can do. */
export interface Abilities {
  /** Change a request before it is sent: its results, its tools and its temperature. */
  editRequest: boolean;
  /** How long it may keep a request waiting. */
  maxHoldMs: number;
  /** See a call's arguments as the model writes them. */
  seeCallArguments: boolean;
  /** End a run so that the gateway records a failure, and neither retries it nor blames the provider. */
  reportFailure: boolean;
}

export interface Turn extends CallOrigin {
  /** The same for each of its requests. */
  id: string;
  target: ModelTarget;
  /** The text of the latest message in the user's name. */
  prompt: string;
  /** The reply has to be one JSON document, so the guard's words can't stand in it. */
  isStructured?: boolean;
  /** The request asks for a summary, which the gateway will put in the place of the conversation. */
  isCompaction?: boolean;
  /** The size of the request, where the transport sees it. */
  requestChars?: number;
  /** Aborted when the whole run is stopped or times out, where the transport knows of the run. */
  runSignal?: AbortSignal;
  can: Abilities;
}

/** How the guard ends a reply. */
export interface Ending {
  /** What a person reads. */
  text: string;
  /** The gateway must record the run as failed. */
  isFailure: boolean;
  /** The reply can't be closed as a provider would close it, so it has to end in this error. */
  error?: Error;
}

/** OpenClaw 2026.9.6 classifies an error by its words (`classifyFailoverSignal`), so a failure never quotes the run. */
export const FAILURE_MESSAGE = "LLM Stream Guard ended this run. The command llm-stream-guard events says why.";

/** Nobody reads these turns as they stream, and the gateway records each as a success or a failure. */
export const isUnattended = ({ trigger, sender }: Turn): boolean =>
  trigger === "cron" || trigger === "subagent" || trigger === "heartbeat" || sender?.isExchange === true;

/** A person gets a reply, since an error would lose the guard's words. Unattended work must not pass for done. */
export const endingFor = (turn: Turn, text: string): Ending => ({
  text,
  isFailure: turn.can.reportFailure && isUnattended(turn),
});
