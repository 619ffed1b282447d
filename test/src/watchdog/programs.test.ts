import { expect, test } from "vitest";
import { hasBackgroundJob, hasLoop } from "../../../src/watchdog/programs.ts";

test.each([
  ["python3 job.py &", true],
  ["node a.js >log 2>&1 & tail -f log", true],
  ["nohup ./train", true],
  ["make && ./run 2>&1 |& tee log &>/dev/null", false],
  [`python3 -c 'print(x & 1)'; curl "a?b&c" d\\&e`, false],
])("`%s` puts a job in the background: %s", (line, expected) => expect(hasBackgroundJob(line)).toBe(expected));

test.each([
  ["while true; do ./serve; done", true],
  ["cd a && for i in 1 2; do b; done", true],
  ["echo wait for it; python3 -c 'while 1: pass'", false],
])("`%s` has a loop: %s", (line, expected) => expect(hasLoop(line)).toBe(expected));
