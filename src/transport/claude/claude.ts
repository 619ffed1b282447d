// The Claude CLI's `stream-json`. One process serves one session, a turn at a time.
import { type Json, listOf } from "../../json/json.ts";
import { type Link, OWN_ID_PREFIX, type Protocol } from "../harness/protocol.ts";
import { ClaudeTurn, type Session } from "./turn.ts";

/** Claude Code 2.1.358 calls this hook once a reply's calls all have their results, and waits before its next request. */
const STEP_HOOK = "PostToolBatch";
const CALLBACK_ID = `${OWN_ID_PREFIX}step`;

/** `account` is in Claude's response to `initialize`. An API key overrules a sign-in. */
const isSubscription = ({ apiKeySource = "none", subscriptionType, tokenSource }: Json): boolean =>
  apiKeySource === "none" && (Boolean(subscriptionType) || /oauth|claude\.ai/i.test(tokenSource));

export function openClaude(link: Link, model: string | undefined): Protocol {
  const session: Session = { model };
  /** The hook calls that the guard has answered. Claude echoes each answer. */
  const answered = new Set<string>();
  let current: ClaudeTurn | undefined;
  let hasSeenDeltas = false;

  function addHook(message: Json): true {
    const { request } = message;
    const callbacks = [...listOf(request.hooks?.[STEP_HOOK]), { hookCallbackIds: [CALLBACK_ID] }];
    session.systemPrompt = request.appendSystemPrompt;
    link.toHarness({ ...message, request: { ...request, hooks: { ...request.hooks, [STEP_HOOK]: callbacks } } });
    return true;
  }

  /** A subagent's steps call the hook too, with an `agent_id`. They can be ended, but the note is not for them. */
  function answerHook({ request_id, request }: Json): true {
    const isEnded = current?.turn.beforeRequest();
    const note = !isEnded && !request.input?.agent_id && current?.turn.takeNote();
    const goOn = note ? { hookSpecificOutput: { hookEventName: STEP_HOOK, additionalContext: note } } : {};
    const response = isEnded ? { continue: false, stopReason: "LLM Stream Guard ended this run." } : goOn;
    answered.add(request_id);
    link.toHarness({ type: "control_response", response: { subtype: "success", request_id, response } });
    return true;
  }

  return {
    fromGateway(message) {
      if (message.type === "control_request" && message.request?.subtype === "initialize") return addHook(message);
      if (message.type !== "user" || (current && current.turn.state !== "over")) return false;
      current = new ClaudeTurn(link, session, message);
      return current.isRefused();
    },
    fromHarness(message) {
      const { type, subtype, request, response } = message;
      if (type === "control_request") return request?.callback_id === CALLBACK_ID && answerHook(message);
      if (response?.response?.account) session.isSubscription = isSubscription(response.response.account);
      if (type === "control_response")
        return answered.delete(response?.request_id) || String(response?.request_id).startsWith(OWN_ID_PREFIX);
      if (type === "system" && subtype === "init") session.model ??= message.model;
      if (!current) return false;
      hasSeenDeltas ||= current.hasDeltas;
      if (!hasSeenDeltas && type === "result" && !message.is_error && message.result && message.num_turns > 0)
        link.warn(new Error("its reply came in no form that the guard knows"));
      return current.fromClaude(message);
    },
  };
}
