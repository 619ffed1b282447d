import { expect, test } from "vitest";
import { enableJobs } from "../../../runtime/plugin/jobs.ts";
import { readFailedJobs } from "../../../src/layers/spend/failed-jobs.ts";
import { spendGauges } from "../../../src/layers/spend/metrics.ts";
import { pause, resume } from "../../../src/layers/spend/pauses.ts";
import { heartbeat, job, meterWith, person, useClock } from "../../support/spend.ts";

/** Keeps jobs as OpenClaw 2026.9.6 does, and fires them through the layer. */
function schedulerOf(meter, kinds) {
  const jobs = Object.entries(kinds).map(([id, kind]) => ({ id, enabled: true, schedule: { kind }, state: {} }));
  const find = (id) => jobs.find((each) => each.id === id);
  return {
    find,
    enabled: () => jobs.filter(({ enabled }) => enabled).map(({ id }) => id),
    list: async () => jobs,
    update: async (id, patch) => Object.assign(find(id), patch),
    fire(id, turn = job(id), hasFailed = Boolean(meter.ask(turn))) {
      const { state, schedule } = find(id);
      const errors = hasFailed ? (state.errors ?? 0) + 1 : 0;
      Object.assign(state, { errors, lastRunStatus: hasFailed ? "error" : "ok", lastRunAtMs: Date.now() });
      if (errors === 10) state.autoDisabled = { reason: "consecutive-failures" };
      if (errors === (schedule.kind === "at" ? 1 : 10)) find(id).enabled = false;
    },
  };
}

test("a pause that outlasts 10 firings costs nothing, and its end enables the jobs that it disabled and no others", async () => {
  const clock = useClock();
  const meter = meterWith();
  const kinds = { hourly: "every", once: "at", reminder: "at", dropped: "every", broken: "at", earlier: "at" };
  const cron = schedulerOf(meter, kinds);
  for (const id of ["reminder", "earlier"]) cron.find(id).sessionTarget = "main";
  for (const id of ["broken", "earlier"]) cron.fire(id, undefined, true);
  clock.pass(1000);
  pause(meter.context);
  await meter.settle();
  for (const id of ["once", "dropped", ...Array(10).fill("hourly")]) cron.fire(id);
  cron.fire("reminder", heartbeat());
  cron.find("dropped").enabled = false;
  expect((await meter.spent()).total.requests).toBe(0);
  await enableJobs(meter.context, cron);
  expect(cron.enabled()).toEqual([]);

  resume(meter.context);
  await enableJobs(meter.context, cron);
  expect([cron.enabled(), readFailedJobs(meter.state)]).toEqual([["hourly", "once", "reminder"], []]);
});

test("the next day lifts a day's limit for a job, and only resume lifts a turn's", async () => {
  const clock = useClock();
  const meter = meterWith({ spend: { day: { usd: 2 }, turn: { usd: 1 } } });
  const cron = schedulerOf(meter, { long: "at", late: "at" });
  const long = job("long");
  for (let step = 0; step < 2; step++) cron.fire("long", long);
  meter.ask(person());
  cron.fire("late");
  await meter.settle();
  clock.pass(86_400_000);
  await enableJobs(meter.context, cron);
  expect(cron.enabled()).toEqual(["late"]);
  resume(meter.context);
  await enableJobs(meter.context, cron);
  expect(cron.enabled()).toEqual(["long", "late"]);
});

test("the metrics have the day and the month by trigger, and the pauses", async () => {
  const clock = useClock();
  const { run, settle, context } = meterWith();
  run(job(), undefined, 3);
  clock.pass(86_400_000);
  run(job());
  await settle();
  const gauges = Object.fromEntries(
    (await spendGauges(context)).map(({ name, samples }) => [name, samples.filter(([, value]) => value)]),
  );
  expect(gauges).toMatchObject({
    spend_usd: [
      [{ period: "day", trigger: "cron" }, 50],
      [{ period: "month", trigger: "cron" }, 53],
    ],
    spend_pauses: [[{ kind: "source" }, 1]],
  });
});
