import { describe, expect, test } from "vitest";
import { KeptReplies } from "../../../../src/transport/fetch/kept-replies.ts";
import { seq } from "../../../support/commands.ts";
import { FORMS, shownStrictly, strictCapper } from "../../../support/tool-requests.ts";

const size = Buffer.byteLength;
const WIDE = "a line of some forty bytes, or near that\n".repeat(3000);
const flood = (name, args = {}, text = WIDE) => ({ name, args, text });
const open = (properties = {}) => ({ type: "object", properties });

describe.each(Object.entries(FORMS))("%s", (_, form) => {
  test("each result of a batch gets its own tool's limit, and the whole is kept", () => {
    const { show, kept } = strictCapper();
    const [small, exec, read, fetched] = show(
      [[flood("exec", {}, "hi"), flood("exec"), flood("read"), flood("web_fetch")]],
      { form },
    );
    expect(small).toBe("hi");
    for (const [text, limit] of [
      [exec, 8192],
      [read, 12_288],
      [fetched, 5120],
    ]) {
      expect(size(text)).toBeGreaterThan(limit - 200);
      expect(size(text)).toBeLessThanOrEqual(limit + 600);
    }
    expect(kept).toEqual([WIDE]);
  });

  test("a request that needs nothing is reported as unchanged", () => {
    const body = form.build([[flood("exec", {}, "hi")]]);
    const before = structuredClone(body);
    expect(strictCapper().cap(form.traffic, body)).toBe(false);
    expect(body).toEqual(before);
  });

  test("a result reads the same later, also after a restart, and is counted once", () => {
    const { show, savings } = strictCapper();
    const [first] = show([[flood("browser")]], { form });
    show([[flood("browser")]], { form });
    const later = [[flood("browser")], "done", [flood("exec", {}, "hi")]];
    expect(show(later, { form })[0]).toBe(first);
    expect(savings).toEqual([{ tool: "browser", bytes: WIDE.length, keptOutBytes: WIDE.length - size(first) }]);
    const restarted = strictCapper();
    expect(restarted.show(later, { form })[0]).toBe(first);
    expect(restarted.savings).toEqual([]);
  });

  test("old results are trimmed only on request, and counted once more", () => {
    const conversation = [[flood("browser")], "one", [flood("browser")], "two"];
    expect(
      strictCapper()
        .show(conversation, { form })
        .map((text) => size(text) > 12_000),
    ).toEqual([true, true]);
    const { show, savings } = strictCapper({ aged: { afterTurns: 1 } });
    const [old, recent] = show(conversation, { form });
    expect([old.length < 8600, recent.length > 12_000]).toEqual([true, true]);
    expect(show([...conversation, [flood("exec", {}, "hi")]], { form })[0]).toBe(old);
    expect(savings).toEqual([{ tool: "browser", bytes: size(recent), keptOutBytes: size(recent) - size(old) }]);
  });

  test("the added arguments are optional, required where strict, and absent where the gateway would refuse them", () => {
    const closed = () => ({ ...open({ a: {} }), required: ["a"], additionalProperties: false });
    const body = form.build(
      [],
      [
        { name: "exec", parameters: open() },
        { name: "sessions_list", parameters: closed(), strict: true },
        { name: "read", parameters: closed() },
        { name: "exec", parameters: open({ code: {} }) },
      ],
    );
    expect(strictCapper().cap(form.traffic, body)).toBe(true);
    const [exec, strict, read, program] = form.schemas(body);
    expect(exec).toEqual(open({ excludeFromContext: { type: "boolean", description: expect.any(String) } }));
    expect(strict.required).toEqual(Object.keys(strict.properties));
    expect(strict.properties.safeLimit.type).toBe("integer");
    expect([read, program]).toEqual([closed(), open({ code: {} })]);
  });

  test("a body of any other shape is left alone", () => {
    for (const odd of [
      null,
      7,
      "x",
      [null, 7, {}, { role: "tool" }, { role: "assistant", content: [null], tool_calls: [null] }],
    ]) {
      expect(strictCapper().cap(form.traffic, { messages: odd, input: odd, contents: odd, tools: odd })).toBe(false);
    }
  });
});

test("images and cache marks stay", () => {
  const image = { type: "image", source: { data: "A".repeat(99_999) } };
  const text = [{ type: "text", text: WIDE }, image, { type: "text", text: WIDE, cache_control: {} }];
  const [first, second, third] = strictCapper().show([[flood("browser", {}, text)]], { form: FORMS.anthropic });
  expect([first, third]).toEqual([image, undefined]);
  expect(second).toEqual({ type: "text", text: expect.stringContaining("TRUNCATED"), cache_control: {} });
});

test("a result whose call the provider kept is known by the call that was seen", () => {
  const body = {
    previous_response_id: "r",
    input: [{ type: "function_call_output", call_id: "c", output: seq(1, 999) }],
  };
  const kept = new KeptReplies();
  kept.add({ turnId: "t", index: 0, calls: [] }, { id: "c", name: "read", args: '{"path":"a"}' });
  const { cap } = strictCapper({}, { kept });
  cap(FORMS["openai-responses"].traffic, body);
  expect(body.input[0].output).toContain("Use offset=401 to continue");
});

test.each([6, 12, 40])("%i parallel floods share 48 KB, and a small result among them stays whole", (count) => {
  const small = seq(1, 99);
  const results = strictCapper().show([[flood("exec", {}, small), ...Array(count).fill(flood("browser"))]]);
  expect(results[0]).toBe(small);
  expect(size(results.join(""))).toBeLessThanOrEqual(49_152);
  expect(size(results.join(""))).toBeGreaterThan(16_000);
});

test("a result that its rule fails on is cut as text, and the others as usual", () => {
  const faults = [];
  const odd = flood("read", { path: "a", limit: { toString: 1, valueOf: 1 } });
  const results = strictCapper({}, { onFault: (error) => faults.push(error) }).show([
    [flood("exec")],
    [odd],
    [flood("exec")],
  ]);
  expect([results.map((text) => size(text) < 13_000), faults.length]).toEqual([[true, true, true], 1]);
});

test("a result stays as it was sent when its log has gone and the disk is full", () => {
  const outcomes = [{ file: "/a" }, { shortfall: "the disk is full" }];
  const { show } = strictCapper({}, { keep: () => outcomes.shift(), isKept: () => false });
  expect(show([[flood("browser")]])).toEqual(show([[flood("browser")]]));
  expect(outcomes).toEqual([]);
});

test("results stop ageing at the first signed thinking, which any change before it would void", () => {
  const { build, traffic, results } = FORMS.anthropic;
  const body = build([[flood("browser")], "one", "two", [flood("browser")], "three", "four", "five"]);
  body.messages[6].content.unshift({ type: "thinking", thinking: "", signature: "s" });
  strictCapper({ aged: { afterTurns: 1 } }).cap(traffic, body);
  expect(results(body).map((text) => text.length < 9000)).toEqual([true, false]);
});

test("observing changes nothing, and records once", () => {
  const { cap, savings } = strictCapper({}, { isObserving: true });
  const form = FORMS.ollama;
  const build = () => form.build([[flood("browser")]], [{ name: "exec", parameters: open() }]);
  const body = build();
  expect([cap(form.traffic, body), cap(form.traffic, body)]).toEqual([false, false]);
  expect(body).toEqual(build());
  expect(savings).toHaveLength(1);
});

test("nodes is held to characters, not bytes", () => {
  expect(shownStrictly("nodes", {}, "漢".repeat(16_000))).toHaveLength(16_000);
  const { length } = shownStrictly("nodes", {}, `${"a".repeat(30_000)}${"漢".repeat(90_000)}`);
  expect(length).toBeLessThanOrEqual(16_600);
  expect(length).toBeGreaterThan(12_000);
});

test("excludeFromContext leaves a preview and a file", () => {
  for (const name of ["exec", "read", "web_fetch"]) {
    const { show, kept } = strictCapper();
    const text = WIDE.slice(0, 5000);
    expect(show([[flood(name, { excludeFromContext: true }, text)]])[0]).toMatch(/^a line.{3900,4400}$/s);
    expect(kept).toEqual([text]);
  }
});

describe("instructions", () => {
  test.each([
    ["read", { path: "~/.openclaw/skills/a/SKILL.md" }],
    ["Read", { file_path: "C:\\x\\plugin-skills\\a\\references\\b.md" }],
    ["exec", { command: "cd skills/a && cat 'references/b c.md' | head -n 900" }],
    ["exec", { command: "sed -n '1,200p;300p' skills/a/b.md" }],
    ["exec", { command: "(cd skills; cd a; cat b.md)" }],
    ["exec", { command: "bash -lc 'cat /x/SKILL.md 2>&1'" }],
    ["exec", { command: "safe_read b.md", workdir: "/w/skills/a" }],
    ["exec", { code: 'return await skills.read("a")' }],
    ["tool_call", { id: "openclaw:core:read", args: { path: "/x/SKILL.md" } }],
    ["tool_describe", {}],
    ["tool_search", {}],
    ["exec", { code: 'const [tool] = await catalog.search("mail"); text(await tool.describe())' }],
    ["exec", { code: 'return await read({ path: "/x/skills/a/SKILL.md" })' }],
  ])("%s %j is never cut", (name, args) => {
    expect(shownStrictly(name, { ...args, excludeFromContext: true }, WIDE)).toBe(WIDE);
  });

  test.each([
    ["exec", { command: "python skills/a/scripts/run.py" }],
    ["exec", { command: "cat > skills/a/run.py <<END\nprint(1)\nEND\npython skills/a/run.py" }],
    ["exec", { command: "cd skills/a && cd ../.. && cat build.log" }],
    ["read", { path: "docs/skills.md" }],
    ["exec", { command: "head -1 SKILL.md; npm test" }],
    ["exec", { command: "cat SKILL.md build.log" }],
    ["exec", { command: "cat SKILL.md | sh" }],
    ["exec", { command: "cat SKILL.md $(find .)" }],
    ["read", { path: "skills/a/data/rows.csv" }],
    ["exec", { code: 'return await exec({ command: "grep -r .describe( ." })' }],
    ["exec", { code: 'await skills.read("a"); return await exec({ command: "make" })' }],
  ])("%s %j is none", (name, args) => expect(shownStrictly(name, args, WIDE)).toContain("TRUNCATED"));

  test("a skill that lies elsewhere is known once its page was read", () => {
    const read = (path) => [flood("read", { path })];
    const results = strictCapper().show([read("/home/u/a/b.md"), read("~/a/SKILL.md"), read("/home/u/a/b.md")]);
    expect(results.map((text) => text === WIDE)).toEqual([false, true, true]);
  });

  test("other files below a skill's page, and a page past all measure, are cut", () => {
    const read = (path, text) => [flood("read", { path }, text)];
    const results = strictCapper().show([
      read("/a/SKILL.md"),
      read("/a/b.log"),
      read("/a/b/c/d.md"),
      read("/a/SKILL.md", WIDE + WIDE),
    ]);
    expect(results.map((text) => text.includes("TRUNCATED"))).toEqual([false, true, true, true]);
  });

  test("a tool can be exempted", () => expect(shownStrictly("Docs", {}, WIDE, { exempt: ["docs"] })).toBe(WIDE));

  test("an exempt tool is offered no argument, however its name is spelled", () => {
    const { traffic, build } = FORMS.anthropic;
    const body = build([], [{ name: "read", parameters: { type: "object", properties: {} } }]);
    expect(strictCapper({ exempt: ["Read"] }).cap(traffic, body)).toBe(false);
  });
});
