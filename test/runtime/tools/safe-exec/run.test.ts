import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startOf } from "../../../../src/system/identity.ts";
import { numberedLines, toolbox } from "../../../support/tools.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });
const script = (text, ...options) => ["safe_exec", ...options, "bash", "-c", text];

describe("running", () => {
  test("arguments reach the command as they are, with no shell", async () => {
    const words = ["$HOME", "a b", "*", ";", "--timeout", "--help", ""];
    const result = await toolbox().run(["safe_exec", "printf", "%s\n", ...words]);
    expect(result).toEqual({ stdout: `${words.join("\n")}\n`, stderr: "", status: 0 });
  });

  test("stdout and stderr keep their order, also when they are opened by name", async () => {
    const each = "echo $((i+1)); echo $((i+2)) >&2; echo $((i+3)) >/dev/stdout; echo $((i+4)) >/dev/stderr";
    const { stdout } = await toolbox().run(script(`for ((i=0; i<400; i+=4)); do ${each}; done`));
    expect(stdout).toBe(numberedLines(400));
  });

  test.runIf(process.platform === "linux")("the order holds without a temporary folder", async () => {
    const { stdout } = await toolbox().run(script("echo 1; echo 2 >/dev/stderr; echo 3"), { TMPDIR: "/no/such" });
    expect(stdout).toBe("1\n2\n3\n");
  });

  test("a short run leaves no file behind", async () => {
    const box = toolbox();
    await box.run(["safe_exec", "echo", "hello"]);
    expect([...fs.readdirSync(box.tmp), ...fs.readdirSync(box.state)]).toEqual([]);
  });

  test("a prompt shows while the command waits for its answer on standard input", async () => {
    const { child, seen, done } = toolbox().start(script('echo ready; printf "name? "; read name; echo "hi $name"'));
    await eventually(() => expect(seen.stdout).toBe("ready\nname? "));
    child.stdin.write("Ada\n");
    expect((await done).stdout).toBe("ready\nname? hi Ada\n");
  });

  test("it returns with the command, and a process left in the background lives on", async () => {
    const box = toolbox();
    const later = "until [ -e go ] || [ ! -d $PWD ]; do sleep 0.05; done; seq 100000 && touch survived";
    const result = await box.run(script(`(${later}) & echo started`));
    expect(result).toMatchObject({ stdout: "started\n", stderr: expect.stringContaining("background"), status: 0 });
    fs.writeFileSync(path.join(box.cwd, "go"), "");
    await eventually(() => expect(fs.readdirSync(box.cwd)).toContain("survived"));
  });

  test("a reader that leaves ends an endless command, without a word", async () => {
    const result = await toolbox().bash("safe_exec yes | head -n 1; echo $PIPESTATUS");
    expect(result).toEqual({ stdout: "y\n141\n", stderr: "", status: 0 });
  });

  test.runIf(fs.existsSync("/dev/full"))(
    "output that can't be written is a failure, after the command ran",
    async () => {
      const box = toolbox();
      const result = await box.bash("safe_exec sh -c 'seq 100000; touch ran' >/dev/full");
      expect(result).toMatchObject({
        stderr: expect.stringMatching(/^safe_exec: can't write.*ENOSPC.*\n$/),
        status: 1,
      });
      expect(fs.readdirSync(box.cwd)).toEqual(["ran"]);
    },
  );
});

describe("exit", () => {
  test.each([
    [["sh", "-c", "exit 3"], 3, /^$/],
    [["sh", "-c", "kill -9 $$"], 137, /LLM Stream Guard: the command was ended by SIGKILL/],
    [["no-such-command"], 127, /^safe_exec: no-such-command: command not found\n$/],
    [["ls | wc"], 127, /safe_exec sh -c 'ls \| wc'/],
    [["./plain.txt"], 126, /not an executable file/],
    [["./windows.sh"], 127, /interpreter was not found/],
    [[], 2, /name a command/],
  ])("%j exits with %i", async (words, status, message) => {
    const box = toolbox({ "plain.txt": "text", "windows.sh": "#!/bin/sh\r\necho hi\r\n" });
    fs.chmodSync(path.join(box.cwd, "windows.sh"), 0o755);
    const result = await box.run(["safe_exec", ...words]);
    expect(result).toEqual({ stdout: "", stderr: expect.stringMatching(message), status });
  });

  test.each(["INT", "TERM", "HUP", "USR1"])(
    "SIG%s is forwarded, and the command decides what follows",
    async (name) => {
      const waiting = `trap 'echo caught; exit 7' ${name}; echo ready; while :; do sleep 0.05; done`;
      const { child, seen, done } = toolbox().start(script(waiting));
      await eventually(() => expect(seen.stdout).toBe("ready\n"));
      child.kill(`SIG${name}`);
      expect(await done).toEqual({ stdout: "ready\ncaught\n", stderr: "", status: 7 });
    },
  );
});

describe("--timeout", () => {
  test("changes nothing for a command that is in time", async () => {
    const result = await toolbox().run(script("echo done; exit 4", "--timeout", "1h"));
    expect(result).toEqual({ stdout: "done\n", stderr: "", status: 4 });
  });

  test.runIf(process.platform === "linux")("ends children, orphans and the stubborn, and no bystander", async () => {
    const box = toolbox();
    const bystander = box.start(["sleep", "60"]).child;
    const tree = [
      "sleep 60 & echo $!",
      "env -i sleep 60 & echo $!",
      "(setsid sleep 60 >/dev/null 2>&1 & echo $!)",
      "(trap '' TERM; exec env -i sleep 60) & echo $!",
      "trap 'echo cleaned up; exit' TERM; wait",
    ];
    const { stdout, stderr, status } = await box.run(script(tree.join("\n"), "--timeout=2"));
    const pids = stdout.match(/^\d+$/gm).map(Number);
    const survivors = pids.filter(startOf);
    onTestFinished(() => survivors.forEach((pid) => void process.kill(pid, "SIGKILL")));
    expect({ started: pids.length, survivors, status }).toEqual({ started: 4, survivors: [], status: 124 });
    expect(stdout).toContain("cleaned up");
    expect(stderr).toContain("timed out after 2 s");
    expect(startOf(bystander.pid)).toBeDefined();
  });
});
