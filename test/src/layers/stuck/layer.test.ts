import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tellsOwner } from "../../../../src/events/events.ts";
import { allowedEvents } from "../../../../src/store/kinds.ts";
import { ABILITIES } from "../../../../src/transport/abilities.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import { stuckLayerWith } from "../../../support/stuck.ts";
import { FORMS } from "../../../support/tool-requests.ts";

const TEXT = "cat: a.conf: No such file or directory\n\n(Command exited with code 1)";
const FAILING = [{ name: "exec", args: { command: "cat a.conf" }, text: TEXT }];
const POLL = [{ name: "process", args: { action: "poll" }, text: "Process still running." }];
const times = (count, batch = FAILING) => Array(count).fill(batch);
const other = (n) => [{ name: "exec", args: { command: `cat ${n}` }, text: TEXT }];
const NOTE =
  "[LLM Stream Guard: you are going round in circles. You called `exec cat a.conf` 5 times, with the same result. " +
  "Do something different, or stop and tell the user what blocks you. " +
  "If you are waiting for something, or repeat on purpose, sleep between the calls. " +
  "If you go on repeating, this run may be slowed or ended.]";
const withNote = (count) => times(count).map((_, n) => (n === 4 ? `${TEXT}\n\n${NOTE}` : TEXT));
const CONTEXT = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nThe time is 9:30.\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>";
const completions = FORMS["openai-completions"];

/** One running gateway, with a clock that only the test moves. */
function gatewayFor(form, { state = temporaryFolder(), ...options } = {}) {
  const [events, clock] = [[], { ms: 0 }];
  const take = stuckLayerWith(state, (event) => events.push(event), { ...options, now: () => clock.ms });
  /** Sends one request with this history. `edit` changes its messages first. */
  function send(history, { edit, ...facts } = {}) {
    const body = form.build(history);
    edit?.(body.messages ?? body.input ?? body.contents);
    return { body, ...take(form.traffic, body, facts) };
  }
  /** Sends a request after each step, and returns what became of each. */
  const play = (history, { replyMs = 0, callMs = 0, ...facts } = {}) =>
    history.map((_, n) => {
      const sent = send(history.slice(0, n + 1), facts);
      clock.ms += (sent.holdMs ?? 0) + replyMs;
      sent.finishReply();
      clock.ms += callMs;
      return sent;
    });
  return { send, play, events, clock, state };
}

describe.each(Object.entries(FORMS))("%s", (dialect, form) => {
  const user = (text) => (dialect === "google" ? { role: "user", parts: [{ text }] } : { role: "user", content: text });

  test("a run gets one note, which stays, and then its ending, with one event for each", () => {
    const { play, events } = gatewayFor(form);
    const sent = play(times(11));
    expect(sent.pop().ending).toMatch(/^LLM Stream Guard ended this run.*`exec cat a.conf` 11 times/);
    for (const [n, { body, ending }] of sent.entries())
      expect([form.results(body), ending]).toEqual([withNote(n + 1), undefined]);
    const facts = { event: "stuck", model: "m", repeated: "`exec cat a.conf`" };
    expect(events).toEqual([
      { ...facts, outcome: "warned", times: 5 },
      { ...facts, outcome: "ended", times: 11 },
    ]);
  });

  test("after a restart with other settings, the next turn has the note in its place, and starts afresh", () => {
    const before = gatewayFor(form);
    before.play(times(11));
    const { send, events } = gatewayFor(form, { state: before.state, warnAfter: 9 });
    const { body, ending } = send([...times(11), "Ended.", ...times(5)]);
    expect([form.results(body), ending, events]).toEqual([withNote(16), undefined, []]);
  });

  test("a note goes into no other conversation, even with the same ids and results", () => {
    const { play, send } = gatewayFor(form);
    play(times(5));
    expect(send([...[1, 2, 3, 4].map(other), FAILING]).isEdited).toBe(false);
    expect(send([...times(5), "Done.", FAILING], { caller: { session: "another" } }).isEdited).toBe(false);
  });

  test("the same call in turn after turn is left alone", () => {
    expect(gatewayFor(form).send(times(20, [FAILING, "Not yet."]).flat()).isEdited).toBe(false);
  });

  test("the gateway's context doesn't start a turn, and a word from the person does", () => {
    const noteAfter = (text) => gatewayFor(form).send(times(5), { edit: (list) => list.push(user(text)) }).note;
    for (const text of [CONTEXT, `${CONTEXT}\n${CONTEXT}`]) expect(noteAfter(text)).toBe(NOTE);
    for (const text of ["Go.", `${CONTEXT}\nGo.`, `Go.\n${CONTEXT}`, `${CONTEXT}\nGo.\n${CONTEXT}`])
      expect(noteAfter(text)).toBeUndefined();
  });
});

test("a request that is sent again is no second event, but a second run like the first is", () => {
  const { send, events } = gatewayFor(FORMS.ollama);
  for (const steps of [4, 5, 5, 5]) send(times(steps));
  expect(events).toHaveLength(1);
  send(times(1));
  expect(FORMS.ollama.results(send(times(5)).body)).toEqual(withNote(5));
  expect(events).toHaveLength(2);
});

test("a run that is first seen midway gets its note before any ending", () => {
  const { send } = gatewayFor(completions);
  expect([send(times(30)).note, send(times(35)).ending]).toEqual([expect.any(String), undefined]);
  expect(send(times(36)).ending).toBeDefined();
});

test("what is remembered of one run is not taken for another", () => {
  const { play, send } = gatewayFor(FORMS.ollama);
  play(times(10));
  const { isEdited, ending } = send(times(11).map((_, n) => other(n)));
  expect([isEdited, ending]).toEqual([false, undefined]);
});

test("remembering a turn starts no timer, which would keep the request's async context alive", () => {
  const { send } = gatewayFor(completions);
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  send(times(3));
  expect(timers).not.toHaveBeenCalled();
});

test("a client that has kept the note gets no second one", () => {
  const { play, send } = gatewayFor(completions);
  play(times(5));
  const { body } = send([...times(4), [{ ...FAILING[0], text: `${TEXT}\n\n${NOTE}` }], FAILING]);
  expect(completions.results(body)).toEqual(withNote(6));
});

test("a note that can't be stored is reported, and kept in memory", () => {
  const fault = vi.fn();
  const state = temporaryFolder({ "llm-stream-guard": "a file in the folder's place" });
  expect(completions.results(gatewayFor(completions, { state, fault }).play(times(7))[6].body)).toEqual(withNote(7));
  expect(fault).toHaveBeenCalledOnce();
});

test("observing changes nothing, and records a run once", () => {
  const { play, events } = gatewayFor(completions, { mode: "observe" });
  expect(play(times(50)).filter(({ isEdited, ending, holdMs }) => isEdited || ending || holdMs)).toEqual([]);
  expect(events).toMatchObject([{ outcome: "observed", times: 5 }]);
});

test("a run that was observed gets its note once the mode is on, and only then its ending", () => {
  const { play, send } = gatewayFor(completions, { mode: "observe" });
  play(times(20));
  expect(send(times(21), { mode: "on" }).note).toBeDefined();
  expect(send(times(27)).ending).toBeDefined();
});

test("a request for one JSON document is slowed, and not ended", () => {
  const { play, events } = gatewayFor(completions);
  play(times(40), { isStructured: true });
  expect(events.map(({ outcome }) => outcome)).toEqual(["warned", "slowed"]);
});

test("a call that takes 10 s is a wait, and a reply that takes as long is not", () => {
  const isEnded = (timing) =>
    gatewayFor(completions)
      .play(times(12), timing)
      .some(({ ending }) => ending);
  expect([isEnded({ callMs: 10_000 }), isEnded({ replyMs: 30_000 })]).toEqual([false, true]);
});

test("the gateway's bridge before its context doesn't end the turn", () => {
  const edit = (list) =>
    list.push({ role: "assistant", content: "I have processed the tool results." }, { role: "user", content: CONTEXT });
  expect(gatewayFor(completions).send(times(5), { edit }).note).toBe(NOTE);
});

test("a command's output that was cut is compared by its log, if that is the guard's own", () => {
  function noteFor(folder, middleOf) {
    const { play, state } = gatewayFor(completions);
    fs.mkdirSync(path.join(state, folder));
    const steps = times(5).map(([call], n) => {
      const log = path.join(state, folder, `${n}.log`);
      fs.writeFileSync(log, `head\n${middleOf(n)}\ntail`);
      return [{ ...call, text: `head\n[TRUNCATED 9000 bytes, full at ${log}]\ntail` }];
    });
    return play(steps).at(-1).note;
  }
  expect(noteFor("output", (n) => `row ${n}`)).toBeUndefined();
  expect(noteFor("output", () => "row")).toBeDefined();
  expect(noteFor("elsewhere", (n) => `row ${n}`)).toBeDefined();
});

describe("a slowed run", () => {
  test("is held for a quarter of the time since the slowing began, and 60 s at most", () => {
    const holds = gatewayFor(completions)
      .play(times(60, POLL), { replyMs: 4000 })
      .map(({ holdMs }) => holdMs);
    expect(holds.slice(33, 38)).toEqual([undefined, 0, 1000, 2250, 3812.5]);
    expect(holds.slice(-5)).toEqual(Array(5).fill(60_000));
  });

  test("has one event, and one more that tells the owner after 15 minutes", () => {
    const { play, events } = gatewayFor(completions);
    expect(play(times(100, POLL), { replyMs: 1000 }).some(({ isEdited }) => isEdited)).toBe(false);
    expect(events).toMatchObject([{ outcome: "slowed", repeated: "`process poll`", times: 35 }, { outcome: "slowed" }]);
    expect(events.map(tellsOwner)).toEqual([false, true]);
    expect(Math.floor(events[1].seconds / 60)).toBeOneOf([15, 16]);
  });

  test.each([
    ["a new step", other(1)],
    ["a message from the person", "Done."],
  ])("is lifted by %s", (_, next) => {
    const sent = gatewayFor(completions).play([...times(40, POLL), next, POLL, POLL], { replyMs: 1000 });
    expect(sent.slice(-4).map(({ holdMs }) => holdMs > 0)).toEqual([true, false, false, false]);
  });

  test("is lifted for good once its event is allowed, even during a hold", () => {
    const { play, send, events, state } = gatewayFor(completions);
    const { isHoldLifted } = play(times(40, POLL), { replyMs: 1000 }).at(-1);
    expect(isHoldLifted()).toBe(false);
    allowedEvents.write(state, events[0].id, {});
    expect(isHoldLifted()).toBe(true);
    expect(send(times(41, POLL)).holdMs).toBeUndefined();
    expect(send([...times(41, POLL), other(1), ...times(40, POLL)]).holdMs).toBeUndefined();
  });

  test.each([
    ["tells the owner of its timeout", "TimeoutError", [], [false, true]],
    ["tells nobody of a person's stop", "AbortError", [], [false]],
    ["tells nobody of a timeout once it is lifted", "TimeoutError", [other(1)], [false]],
  ])("%s", (_, name, more, told) => {
    const [{ play, events }, run] = [gatewayFor(completions), new AbortController()];
    play([...times(40, POLL), ...more], { replyMs: 1000, runSignal: run.signal });
    run.abort(new DOMException("Aborted", name));
    expect(events.map(tellsOwner)).toEqual(told);
  });

  test("is only reported where its requests can't be held", () => {
    const { play, events } = gatewayFor(completions);
    play(times(120, POLL), { can: ABILITIES.codex });
    expect(events).toMatchObject([{ outcome: "waiting", times: 35 }]);
  });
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
