// Every kind of stored record, with its shape and its limit. What a release has written must keep fitting its schema,
// so a new field is optional. Times that are numbers are in milliseconds since 1970.
import * as v from "valibot";
import { isAlive, startOf } from "../system/identity.ts";
import { MODES } from "../util/mode.ts";
import { isCommandId } from "./mark.ts";
import { keyedRecords, singleRecord } from "./records.ts";

const text = v.string();
const optionalText = v.optional(text);
const pid = v.pipe(v.number(), v.integer(), v.minValue(1));
/** A `ProcessIdentity`. */
const identity = { pid, start: text };

/** Whether a process that a command left behind is alive. Codex's and the Claude CLI's commands are named `ID-PID`. */
const hasLeftProcess = (state: string, id: string): boolean =>
  leftBehindRecord.read(state)?.processes.some((each) => each.commandId.startsWith(id) && isAlive(each)) ?? false;

/** By command id: what the gateway knows of a command and the watchdog can't see. It is touched when the command prints. */
export const commands = keyedRecords({
  folder: "commands",
  schema: v.object({
    pid,
    startedAt: v.number(),
    hasBackgroundJob: v.optional(v.boolean()),
    /** It was killed or timed out. Only then does the record outlast the command, since its processes may too. */
    wasKilled: v.optional(v.boolean()),
  }),
  maxRecords: 500,
  isInUse: (command, commandId, state) =>
    (!command.wasKilled && startOf(command.pid) !== undefined) || hasLeftProcess(state, commandId),
});

/** By command id: its agent and session, its redacted command line, and where its output is kept if it is killed. */
export const callers = keyedRecords({
  folder: "callers",
  schema: v.object({ agent: optionalText, session: optionalText, command: optionalText, log: optionalText }),
  maxRecords: 500,
  isInUse(_, commandId, state) {
    const command = commands.read(state, commandId);
    return (command !== undefined && startOf(command.pid) !== undefined) || hasLeftProcess(state, commandId);
  },
});

/** By command id: the owner has allowed this command, after an event about this process of it. */
export const allowedCommands = keyedRecords({
  folder: "allowed",
  schema: v.object(identity),
  maxRecords: 100,
  isInUse: (process, commandId, state) => isAlive(process) || hasLeftProcess(state, commandId),
});

/** By command id: a note from the watchdog, which the gateway adds to the output. One for an ended command is never taken. */
export const notes = keyedRecords({ folder: "kill-notes", schema: v.object({ text }), maxRecords: 200 });

/**
 * The topmost processes that have outlived their commands. A browser or a server may overwrite its environment with a
 * process title, and then only the watchdog that saw it start knows whose it is. This record tells later watchdogs.
 */
export const leftBehindRecord = singleRecord(
  "left-behind",
  v.object({ processes: v.array(v.object({ ...identity, commandId: v.pipe(text, v.check(isCommandId)) })) }),
);

/** See gateway-starts.ts. The limit holds twice the longest crash loop that the settings can ask for. */
export const gatewayStarts = keyedRecords({
  folder: "runs",
  schema: v.object({
    ...identity,
    startedAt: v.number(),
    mode: v.picklist(MODES),
    handler: optionalText,
    commandId: optionalText,
    report: v.optional(v.any()),
  }),
  maxRecords: 50,
  isInUse: isAlive,
});

/** When a crash loop was last reported. */
export const crashLoopReport = singleRecord("crash-loop", v.object({ at: v.number() }));

/** See watchdog-record.ts. `runtime` is its version. `starter` is its gateway, unless it runs in the foreground. */
export const watchdogRecord = singleRecord(
  "watchdog",
  v.object({ ...identity, runtime: text, starter: v.optional(v.object(identity)) }),
);

/**
 * By a key that begins with the time: a call to the error handler that has yet to be made. A service manager or a
 * container kills all that a gateway started as soon as the gateway exits, and the call is then made after the restart.
 */
export const handlerCalls = keyedRecords({
  folder: "handler-calls",
  schema: v.object({ handler: text, argument: text }),
  maxRecords: 20,
});

/** How the last call to the error handler ended, for `status`. */
export const handlerResult = singleRecord("handler", v.object({ handler: text, time: text, failure: optionalText }));

/** By kind of event: when the last hour's alerts went out. It is stored so that a crash loop can't reset the limit. */
export const alertTimes = keyedRecords({
  folder: "alerts",
  schema: v.object({ times: v.array(v.number()) }),
  maxRecords: 100,
});

/** By PID: the runs that a gateway has under way. Each is an `ActiveRun`. */
export const runLists = keyedRecords({
  folder: "run-lists",
  schema: v.object({
    ...identity,
    runs: v.array(
      v.object({
        id: text,
        agent: optionalText,
        session: optionalText,
        trigger: v.optional(v.picklist(["person", "heartbeat", "cron", "subagent", "agent"])),
        job: optionalText,
        model: optionalText,
        startedAt: v.number(),
        steps: v.number(),
        usd: v.optional(v.number()),
      }),
    ),
  }),
  maxRecords: 20,
  isInUse: isAlive,
});

/** By run id: the owner wants that run stopped. Its start tells it from a later run with the same id. */
export const stopRequests = keyedRecords({
  folder: "stop-requests",
  schema: v.object({ startedAt: v.number() }),
  maxRecords: 100,
});

/** By provider: the requests that have failed in a row, since when, and whether that has had its event. */
export const outages = keyedRecords({
  folder: "outages",
  schema: v.object({ since: v.number(), failures: v.number(), isReported: v.boolean() }),
  maxRecords: 100,
});

/** An `AuditEntry`, of which only what every entry has is checked. */
const auditEntry = v.looseObject({ event: text, time: v.pipe(text, v.isoTimestamp()) });

/** By event id. See events/outbox.ts. A running gateway empties it every few seconds. */
export const outboxEntries = keyedRecords({
  folder: "outbox",
  schema: v.object({ entry: v.custom<object>((entry) => v.is(auditEntry, entry)) }),
  maxRecords: 500,
});

/** See owner/troubles.ts. */
export const troubleRecords = keyedRecords({
  folder: "troubles",
  schema: v.object({
    key: text,
    entry: v.custom<object>((entry) => v.is(auditEntry, entry)),
    firstAt: v.number(),
    times: v.number(),
    timesTold: v.number(),
    messages: v.number(),
    toldAt: v.number(),
  }),
  maxRecords: 400,
});

/** See alert-result.ts. */
export const alertResults = keyedRecords({
  folder: "alerts",
  schema: v.object({ command: text, time: text, failure: optionalText }),
  maxRecords: 100,
});

/** The totals behind the metrics, and how far each file of the audit log has been counted. */
export const metricsRecord = singleRecord("metrics", v.object({ totals: v.any(), offsets: v.any() }));

/** What the settings file last set, without its mistakes. */
export const lastGoodSettings = singleRecord("last-good-settings", v.object({ settings: v.any() }));

/** The gateway's time zone, when the spend meter first ran, and how the import of earlier spend went. */
export const meterRecord = singleRecord(
  "spend-meter",
  v.object({
    startedAt: v.number(),
    timeZone: optionalText,
    importTries: v.optional(v.number()),
    importedAt: v.optional(v.number()),
    importProblem: optionalText,
  }),
);

/** See layers/spend/pauses.ts. A record without a `bound` is the owner's own pause, and stays until `resume`. */
export const spendPauses = keyedRecords({
  folder: "pauses",
  schema: v.object({
    id: text,
    at: v.number(),
    agent: optionalText,
    source: optionalText,
    /** A `SpendBound`. */
    bound: v.optional(
      v.object({
        period: v.picklist(["turn", "hour", "day", "month"]),
        unit: v.picklist(["usd", "tokens", "requests"]),
        limit: v.number(),
        amount: v.number(),
        limitedAgent: optionalText,
        source: optionalText,
      }),
    ),
    /** The value that the bound's setting had. */
    setting: v.optional(v.number()),
    /** What had been used by then. After `resume`, the count begins there. */
    used: v.optional(v.object({ usd: v.number(), tokens: v.number(), requests: v.number() })),
    isObserved: v.optional(v.boolean()),
    resumedAt: v.optional(v.number()),
  }),
  maxRecords: 300,
  isInUse: ({ bound }) => !bound,
});

/** By source: a cron job or a heartbeat that a pause or a limit made fail. A turn's limit never runs out, so it `needsResume`. */
export const failedJobs = keyedRecords({
  folder: "failed-jobs",
  schema: v.object({
    source: text,
    name: text,
    agent: optionalText,
    /** The first and the latest refusal. */
    since: v.optional(v.number()),
    at: v.number(),
    needsResume: v.boolean(),
  }),
  maxRecords: 500,
});

/** By topic: what the owner was last told about spend, so that a restart doesn't tell it again. */
export const spendNotices = keyedRecords({
  folder: "spend-notices",
  schema: v.object({ topic: text, day: text, level: v.number() }),
  maxRecords: 200,
});

/** By session: the notes that its stuck runs have had, each with the result that it follows. See layers/stuck/notes.ts. */
export const stuckNotes = keyedRecords({
  folder: "stuck-notes",
  schema: v.object({ notes: v.array(v.object({ place: text, steps: v.number(), hash: text, text })) }),
  maxRecords: 1000,
});

/** By the id of an event: the owner has run `allow` on it, so its work goes on at full speed. */
export const allowedEvents = keyedRecords({ folder: "allowed-events", schema: v.object({}), maxRecords: 200 });
