import { describe, expect, onTestFinished, test, vi } from "vitest";
import { stuckLayerWith } from "../../../support/stuck.ts";
import { FORMS } from "../../../support/tool-requests.ts";

const TEXT = "cat: a.conf: No such file or directory";
const FAILING = [{ name: "exec", args: { command: "cat a.conf" }, text: TEXT }];
const times = (count, batch = FAILING) => Array(count).fill(batch);
const other = (n) => [{ name: "exec", args: { command: `cat ${n}` }, text: `the whole text of file ${n}` }];
const NOTE =
  "[LLM Stream Guard: you are going round in circles. You called `exec cat a.conf` 6 times, with the same result. " +
  "Do something different, or stop and tell the user what blocks you. " +
  "If you are waiting for something, or repeat on purpose, sleep between the calls. If you go on repeating, this run will be ended.]";
const CONTEXT = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nThe time is 9:30.\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>";

/** One running gateway. `send` takes a history, and `edit` changes its request first. */
function gatewayFor(form, policy = {}) {
  const events = [];
  const take = stuckLayerWith((event) => events.push(event), policy);
  function send(history, { edit, ...facts } = {}) {
    const body = form.build(history);
    edit?.(body.messages ?? body.input ?? body.contents);
    return { body, ...take(form.traffic, body, facts) };
  }
  return { send, events };
}

describe.each(Object.entries(FORMS))("%s", (dialect, form) => {
  const user = (text) => (dialect === "google" ? { role: "user", parts: [{ text }] } : { role: "user", content: text });

  test("a run gets one note, which stays, and then its ending, with one event for each", () => {
    const { send, events } = gatewayFor(form);
    for (let steps = 1; steps <= 11; steps++) {
      const { body, isEdited, ending } = send(times(steps));
      expect(form.results(body)).toEqual(times(steps).map((_, n) => (n === 5 ? `${TEXT}\n\n${NOTE}` : TEXT)));
      expect([isEdited, Boolean(ending)]).toEqual([steps > 5, steps === 11]);
    }
    const facts = { event: "stuck", model: "m", repeated: "`exec cat a.conf`" };
    expect(events).toEqual([
      { ...facts, outcome: "warned", times: 6 },
      { ...facts, outcome: "ended", times: 11 },
    ]);
  });

  test("after a restart, the next turn has the note in its place, and starts afresh", () => {
    const { send, events } = gatewayFor(form);
    const { body, ending } = send([...times(11), "Ended.", ...times(5)]);
    expect(form.results(body)).toEqual(times(16).map((_, n) => (n === 5 ? `${TEXT}\n\n${NOTE}` : TEXT)));
    expect([ending, events]).toEqual([undefined, []]);
  });

  test("the same call in turn after turn is left alone", () => {
    expect(gatewayFor(form).send(times(20, [FAILING, "Not yet."]).flat()).isEdited).toBe(false);
  });

  test("the gateway's context doesn't start a turn, and a word from the person does", () => {
    const endingAfter = (text) => gatewayFor(form).send(times(11), { edit: (list) => list.push(user(text)) }).ending;
    expect(endingAfter(CONTEXT)).toMatch(/^LLM Stream Guard ended this run.*`exec cat a.conf` 11 times/);
    expect(endingAfter(`${CONTEXT}\n${CONTEXT}`)).toBeDefined();
    for (const text of ["Go.", `${CONTEXT}\nGo.`, `Go.\n${CONTEXT}`, `${CONTEXT}\nGo.\n${CONTEXT}`])
      expect(endingAfter(text)).toBeUndefined();
  });
});

const completions = FORMS["openai-completions"];

test("a request that is sent again is no second event, but a second run like the first is", () => {
  const { send, events } = gatewayFor(FORMS.ollama);
  for (const steps of [5, 6, 6, 6]) send(times(steps));
  expect(events).toHaveLength(1);
  for (const steps of [1, 6]) send(times(steps));
  expect(events).toHaveLength(2);
});

test("what is remembered of one run is not taken for another", () => {
  const { send } = gatewayFor(FORMS.ollama);
  send(times(10));
  const varied = times(11).map(([call], n) => [{ ...call, args: { command: `cat ${n}` } }]);
  expect(send(varied)).toMatchObject({ isEdited: false, ending: undefined });
});

test("remembering a turn starts no timer, which would keep the request's async context alive", () => {
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  gatewayFor(completions).send(times(3));
  expect(timers).not.toHaveBeenCalled();
});

test("a request that has its note gets no second one", () => {
  const noted = [{ ...FAILING[0], text: `${TEXT}\n\n${NOTE}` }];
  const { isEdited, ending } = gatewayFor(completions).send([...times(5), noted, ...times(5)]);
  expect([isEdited, Boolean(ending)]).toEqual([false, true]);
});

test("a run that takes the note goes on", () => {
  expect(gatewayFor(completions).send([...times(6), ...[1, 2, 3, 4, 5, 6].map(other)]).ending).toBeUndefined();
});

test("observing changes nothing, and records a run once", () => {
  const { send, events } = gatewayFor(completions, { mode: "observe" });
  for (let steps = 1; steps <= 20; steps++)
    expect(send(times(steps))).toMatchObject({ isEdited: false, ending: undefined });
  expect(events).toMatchObject([{ outcome: "observed", times: 6 }]);
});

test("a long wait is one event, and no note", () => {
  const { send, events } = gatewayFor(completions);
  const poll = [{ name: "process", args: { action: "poll" }, text: "Process still running." }];
  for (let steps = 1; steps <= 40; steps++) expect(send(times(steps, poll)).isEdited).toBe(false);
  expect(events).toMatchObject([{ outcome: "waiting", repeated: "`process poll`", times: 31 }]);
});

test("a request for one JSON document keeps its note, and is not ended", () => {
  const { send, events } = gatewayFor(completions);
  expect(send(times(11), { isStructured: true })).toMatchObject({ isEdited: true, ending: undefined });
  expect(events).toEqual([]);
});

test("the gateway's bridge before its context doesn't end the turn", () => {
  const edit = (list) =>
    list.push({ role: "assistant", content: "I have processed the tool results." }, { role: "user", content: CONTEXT });
  expect(gatewayFor(completions).send(times(11), { edit }).ending).toBeDefined();
});

describe("steps that get an image are left alone", () => {
  const image = { type: "image", source: { data: "AAAA" } };
  test.each([
    ["beside text", [{ type: "text", text: "Scrolled." }, image]],
    ["alone", [image]],
  ])("%s", (_, content) => {
    const scroll = [
      { name: "scroll", text: "Scrolled." },
      { name: "look", text: content },
    ];
    expect(gatewayFor(FORMS.anthropic).send(times(20, scroll)).isEdited).toBe(false);
  });

  test("in a message of the gateway's", () => {
    const carrier = { role: "user", content: [{ type: "text", text: "Attached image(s) from tool result:" }, image] };
    const edit = (list) =>
      list.push(...list.splice(0).flatMap((each) => (each.role === "tool" ? [each, carrier] : each)));
    expect(gatewayFor(completions).send(times(20), { edit }).isEdited).toBe(false);
  });
});
