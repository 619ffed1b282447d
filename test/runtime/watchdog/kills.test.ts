import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readStarts } from "../../../src/store/gateway-starts.ts";
import { writeFiles } from "../../support/folders.ts";
import { compute, isRunning, QUICK, spin, until, watchedInstall } from "../../support/watched.ts";

describe.runIf(process.platform === "linux")("the watchdog, with real processes", () => {
  test("kills a spinner, tells the model why, and writes an incident without the command's secret", async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    const output = await gateway.exec(`API_KEY=hunter2hunter2; ${spin()}; echo SURVIVED`);
    expect(output).toMatch(/LLM Stream Guard killed bash \(PID \d+\): \d+% CPU.* with no I\/O for \d+ s.*SPARE=1/);
    expect(output).not.toContain("SURVIVED");
    await until(() => install.incidents()[0]?.includes("## dmesg") && gateway.stderr.includes("It was killed"));
    expect(install.incidents()[0]).toMatch(/poison-pill.*Evidence.*\(killed\) bash -c API_KEY=\[redacted\].*Host/s);
    const [event] = install.events("runaway");
    expect(event).toMatchObject({ rule: "poison-pill", outcome: "killed", program: "bash", processes: 1 });
    expect(fs.readFileSync(event.incident, "utf8") + JSON.stringify(event) + gateway.stderr).not.toContain("hunter2");
    expect(gateway.stdout).toBe("");
  });

  test("kills what ignores TERM, and what it forks and detaches meanwhile, but not the rest of its command", async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    const stubborn = `trap '(setsid sleep 40 >/dev/null 2>&1 & echo $! >detached)' TERM; sleep 40 & echo $! >child; ${spin()}`;
    fs.writeFileSync(path.join(install.app, "stubborn.sh"), stubborn);
    const output = await gateway.exec("bash stubborn.sh; (sleep 40 >/dev/null 2>&1 & echo $! >next); echo went on");
    const [child, detached, next] = await Promise.all(["child", "detached", "next"].map(install.pidIn));
    await until(() => install.events("runaway").length > 0);
    expect(output).toContain("went on");
    expect([child, detached, next].map(isRunning)).toEqual([false, false, true]);
    process.kill(next);
    expect(install.incidents()[0]).toContain("Needed KILL after TERM: 1. Still running: 0");
  });

  test("kills an earlier gateway's orphan and a child with no environment, and no one else's spinner", async () => {
    const install = watchedInstall();
    const first = await install.start();
    const mark = `0123456789ab:${"0".repeat(16)}`;
    const env = { OPENCLAW_SHELL: "exec", LLM_STREAM_GUARD_MARK: mark };
    const stranger = spawn("/bin/bash", ["-c", spin()], { env, stdio: "ignore" });
    onTestFinished(() => stranger.kill());
    await first.exec(
      `setsid bash -c 'echo $$ >orphan; until [ -e go ]; do sleep 0.1; done; ${spin()}' >/dev/null 2>&1 &`,
    );
    const orphan = await install.pidIn("orphan");
    first.child.kill("SIGTERM");
    await first.ended;

    const second = await install.start();
    const own = await second.run(`spawn("bash", ["-c", ${JSON.stringify(spin())}]).pid`);
    onTestFinished(() => process.kill(own));
    fs.writeFileSync(path.join(install.app, "go"), "");
    expect(await second.exec(`env -i bash -c '${spin()}'; echo status $?`)).toContain("status 143");
    await until(() => !isRunning(orphan));
    await install.samples(5);
    expect([stranger.pid, own, second.pid].map(isRunning)).toEqual([true, true, true]);
  });

  test("leaves alone what asks to be spared, in each way that a shell can ask", async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    const wait = "until [ -e stop ] || [ $SECONDS -gt 40 ]; do :; done; echo SURVIVED";
    fs.writeFileSync(path.join(install.app, "late.sh"), `sleep 0.5; LLM_STREAM_GUARD_SPARE=1 exec bash -c '${wait}'`);
    const outputs = [`export LLM_STREAM_GUARD_SPARE=1; ${wait}`, "exec bash late.sh"].map(gateway.exec);
    await until(() => install.events("runaway").length === 2);
    fs.writeFileSync(path.join(install.app, "stop"), "");
    expect(await Promise.all(outputs)).toEqual(["SURVIVED\n", "SURVIVED\n"]);
    expect(install.events("runaway")).toMatchObject([{ reprieve: "asked" }, { reprieve: "asked" }]);
  });

  test("never kills a gateway that the agent started, nor that gateway's own child", async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    const child = `spawn("bash", ["-c", ${JSON.stringify(`echo $$ >child; ${spin()}`)}])`;
    const code = `${child}; for (const end = Date.now() + 40e3; Date.now() < end; );`;
    fs.writeFileSync(path.join(install.app, "orders"), `${JSON.stringify({ code })}\n`);
    await gateway.exec(`setsid '${process.execPath}' openclaw.mjs gateway <orders >/dev/null 2>&1 & echo $! >inner`);
    const pids = await Promise.all(["inner", "child"].map(install.pidIn));
    onTestFinished(() => pids.forEach((pid) => void process.kill(pid, "SIGKILL")));
    await until(() => install.events("runaway").length === 2);
    expect(install.events("runaway")).toMatchObject([{ reprieve: "gateway" }, { reprieve: "gateway" }]);
    expect(pids.map(isRunning)).toEqual([true, true]);
  });

  test("kills a Node spinner despite its event loop's own reads and writes", async () => {
    const gateway = await watchedInstall({ watchdog: { poisonPill: { seconds: 1, action: "kill" } } }).start();
    const script = "const end = Date.now() + 40e3; (function again() { if (Date.now() < end) setImmediate(again) })()";
    expect(await gateway.exec(`'${process.execPath}' -e '${script}'`)).toMatch(/killed node.*poison-pill/);
  });

  test("kills a leak, though it writes", async () => {
    const install = watchedInstall({
      watchdog: { memoryLeak: { action: "kill", seconds: 2, growthMb: 10, cpuPercent: 20 } },
    });
    const gateway = await install.start();
    const script = `const kept = [], began = Date.now();
      while (Date.now() < began + 20e3) if (kept.length < (Date.now() - began) / 50) {
        kept.push(Buffer.alloc(1e6, 1));
        require("fs").appendFileSync("log", ".");
      }`;
    expect(await gateway.exec(`'${process.execPath}' -e '${script}'`)).toMatch(/grew steadily by \d+ MB.*memory-leak/);
  });

  test("contains heavy work first, and kills it only after its longer time", async () => {
    const install = watchedInstall({ watchdog: { heavyWork: { morePrograms: ["crunch"], seconds: 2.5 } } });
    const gateway = await install.start();
    writeFiles(install.app, { crunch: `#!/bin/bash\n${spin()}` });
    await gateway.exec("chmod +x crunch; ./crunch");
    await until(() => install.events("runaway").some(({ outcome }) => outcome === "killed"));
    expect(install.events("runaway")).toMatchObject([{ outcome: "contained" }, { outcome: "killed" }]);
  });

  test.each([
    ["the settings", { watchdog: { mode: "observe" } }],
    ["the environment", { env: { LLM_STREAM_GUARD: "observe" } }],
  ])("records one would-be kill and changes nothing when %s say observe", async (_, options) => {
    const install = watchedInstall(options);
    const gateway = await install.start();
    const output = gateway.exec("until [ -e stop ] || [ $SECONDS -gt 40 ]; do :; done; echo SURVIVED");
    await until(() => install.events("runaway").length > 0);
    await install.samples(3);
    fs.writeFileSync(path.join(install.app, "stop"), "");
    expect(await output).toBe("SURVIVED\n");
    expect(install.events("runaway")).toMatchObject([{ outcome: "observed" }]);
    expect(install.incidents()).toEqual([]);
  });

  test("only observes once a .env file that the gateway loads late says so", async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    await install.watchdog();
    await gateway.run('process.env.LLM_STREAM_GUARD = "observe"');
    await until(() => readStarts(install.state)[0].mode === "observe");
    gateway.exec(spin(5));
    await until(() => install.events("runaway").length > 0);
    expect(install.events("runaway")).toMatchObject([{ outcome: "observed" }]);
  });

  test("still kills when the workspace can't be written", async () => {
    const install = watchedInstall();
    fs.writeFileSync(path.join(install.state, "workspace"), "");
    const gateway = await install.start();
    expect(await gateway.exec(spin())).toContain("LLM Stream Guard killed");
    await until(() => install.events("runaway").length > 0);
    expect(install.events("fault")).toMatchObject([{ part: "an incident" }]);
  });

  test("holds a kill back for as long as the settings have a mistake", async () => {
    const install = watchedInstall({ settings: { colour: true } });
    const gateway = await install.start();
    const output = gateway.exec(spin());
    await until(() => install.events("runaway").length > 0);
    await install.samples(3);
    expect(install.events("runaway")).toMatchObject([{ outcome: "reported", reprieve: "mistake" }]);
    writeFiles(install.state, { "llm-stream-guard.json": JSON.stringify({ watchdog: QUICK }) });
    expect(await output).toContain("LLM Stream Guard killed");
    expect(install.events("fault")).toHaveLength(1);
  });

  test("kills, and tells the model, though nothing can be stored", async () => {
    const install = watchedInstall();
    writeFiles(install.state, { "llm-stream-guard": "" });
    expect(await (await install.start()).exec(spin())).toContain("LLM Stream Guard killed");
  });

  test.each([
    "yes >/dev/null",
    "cat /dev/zero >/dev/null",
    "yes | cat >/dev/null",
    "while :; do echo a >/dev/null; done",
  ])("kills `%s` as waste", async (command) => {
    const gateway = await watchedInstall().start();
    expect(await gateway.exec(`timeout 30 bash -c '${command}'`)).toContain("LLM Stream Guard killed");
  });

  test.each([
    ["", "killed"],
    [" & wait", "contained"],
  ])("the spinner of `job%s`, whose command was killed, is %s", async (rest, outcome) => {
    const install = watchedInstall();
    const gateway = await install.start();
    gateway.exec(`echo $$ >shell; ${compute(8)} >/dev/null 2>&1${rest}; true`);
    const shell = await install.pidIn("shell");
    await install.samples(2);
    process.kill(shell, "SIGKILL");
    await until(() => install.events("runaway").length > 0);
    await install.samples(4);
    expect(install.events("runaway").at(-1)).toMatchObject({ outcome, program: "node" });
    if (outcome === "contained") process.kill(install.events("runaway")[0].processId);
  });

  test("warns once of a redline, with the heaviest processes", async () => {
    const install = watchedInstall({ watchdog: { redline: { memoryPercent: 1, cpuSeconds: 3600, diskPercent: 100 } } });
    const gateway = await install.start();
    await until(() => install.events("redline").length > 0);
    await install.samples(3);
    expect(install.events("redline")).toMatchObject([
      { resource: "memory", heaviest: { 0: { rssMb: expect.any(Number) } } },
    ]);
    expect(gateway.stderr.match(/redline: memory use is at \d+%. The heaviest processes: .* MB/g)).toHaveLength(1);
  });
});
