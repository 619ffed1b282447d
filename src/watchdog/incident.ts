// Renders an incident as Markdown. The agent reads it, so it is short, and untrusted text stays in a code fence.
import type { IncidentRule } from "../events/kinds/host.ts";
import { redactedStart, type Variables } from "../redact/redact.ts";
import { type GatewayStart, isOpen } from "../store/gateway-starts.ts";
import type { Kill } from "../system/kill.ts";
import { printable } from "../util/printable.ts";
import type { CrashLoop } from "./crash-loop.ts";
import type { Finding } from "./rules.ts";
import { type AgentProcess, type HostLoad, MB, percentOf, SPARE_VARIABLE, type Usage } from "./sample.ts";
import { ancestry } from "./victims.ts";
import { evidenceOf } from "./wording.ts";

const MAX_ROWS = 8;
const MAX_PROCESSES = 20;
const MAX_LINE_CHARS = 240;

export interface Excerpt {
  source: string;
  lines: string[];
  /** Why there are no lines. */
  whyMissing?: string;
}

export interface Incident {
  rule: IncidentRule;
  time: Date;
  host: HostLoad;
  summary: string;
  /** The rows of a table, its header first. */
  evidence: string[][];
  tree: string[];
  done: string;
}

type IncidentBody = Pick<Incident, "rule" | "summary" | "evidence" | "tree" | "done">;

function usageTable(readings: Usage[]): string[][] {
  const every = Math.ceil((readings.length - 1) / MAX_ROWS);
  const shown = readings.filter((_, i) => i % every === 0 || i === readings.length - 1);
  const rows = shown.map((now, i) => {
    const before = shown[i - 1];
    const share = (key: "demandMs" | "cpuMs"): string =>
      before ? `${Math.round(percentOf(now[key] - before[key], now.at - before.at))}%` : "";
    const moved = (key: "readBytes" | "writtenBytes"): string =>
      now.io && before?.io ? `${now.io[key] - before.io[key]} B` : "";
    const [seconds, rss] = [(now.at - (shown[0]?.at ?? 0)) / 1000, Math.round(now.rssBytes / MB)];
    const figures = [share("demandMs"), share("cpuMs"), `${rss} MB`, moved("readBytes"), moved("writtenBytes")];
    return [`${seconds.toFixed(1)} s`, ...figures];
  });
  return [["Time", "CPU wanted", "CPU got", "Memory", "Read", "Written"], ...rows];
}

/** One indented line for each process, below its parent. */
function treeLines(processes: AgentProcess[], killed: AgentProcess[] = []): string[] {
  const all = [...new Map(processes.map((process) => [process.pid, process])).values()];
  const shown = all.slice(0, MAX_PROCESSES);
  const lineTo = (process: AgentProcess): string[] => ancestry(process, shown).map(({ pid }) => `${pid}`.padStart(8));
  const lines = shown
    .map((process) => ({ process, depth: lineTo(process).length - 1, place: lineTo(process).reverse().join() }))
    .sort((a, b) => (a.place < b.place ? -1 : 1))
    .map(({ process: { pid, argv, name }, depth }) => {
      const fate = killed.some((victim) => victim.pid === pid) ? "killed" : "left";
      return `${"  ".repeat(depth)}${pid} (${fate}) ${argv.join(" ") || name}`;
    });
  return all.length > shown.length ? [...lines, `and ${all.length - shown.length} more`] : lines;
}

export function runawayIncident(finding: Finding, command: AgentProcess[], kill: Kill<AgentProcess>): IncidentBody {
  const { signalled, forced, survivors } = kill;
  return {
    rule: finding.rule,
    summary: `The watchdog killed PID ${finding.process.pid}, which the agent had started: ${evidenceOf(finding)}.`,
    evidence: usageTable(finding.evidence.readings),
    tree: treeLines([...ancestry(finding.process, command), ...signalled], signalled),
    done:
      `Processes signalled: ${signalled.length}. Needed KILL after TERM: ${forced}. Still running: ${survivors.length}. ` +
      (finding.danger
        ? "Nothing was deleted."
        : `If the work was healthy, run it again with \`${SPARE_VARIABLE}=1\` in its environment.`),
  };
}

const endOf = ({ stage, cause }: GatewayStart): string =>
  stage === "killed" ? "killed outright" : stage === "failed" ? `failed: ${cause}` : stage;

export function crashLoopIncident(loop: CrashLoop, seconds: number, orphans: AgentProcess[]): IncidentBody {
  const { runs, restarts } = loop;
  const rows = runs.slice(-MAX_ROWS).map((run) => [new Date(run.startedAt).toISOString(), `${run.pid}`, endOf(run)]);
  return {
    rule: "crash-loop",
    summary: `The gateway started again after a crash ${restarts} times within ${seconds} s.`,
    evidence: [["Started", "PID", "End"], ...rows],
    tree: [...runs.filter(isOpen).map(({ pid }) => `${pid} (left) the gateway`), ...treeLines(orphans)],
    done: "Nothing: the watchdog never stops or restarts a gateway. The gateway's own log has the cause (`openclaw logs`).",
  };
}

function fenced(lines: string[], env: Variables): string {
  const inert = lines.map((line) => {
    const text = printable(redactedStart(line, MAX_LINE_CHARS, env)).replace(/`{3,}/g, "``");
    return text.length > MAX_LINE_CHARS ? `${text.slice(0, MAX_LINE_CHARS)}...` : text;
  });
  return ["```text", ...inert, "```"].join("\n");
}

/** The secrets in `env` are hidden wherever they appear. */
export function renderIncident(incident: Incident, excerpts: Excerpt[], env: Variables): string {
  const { rule, time, summary, host, tree, done, evidence } = incident;
  const [header = [], ...rows] = evidence;
  const percent = (value?: number): string => (value === undefined ? "unknown" : `${Math.round(value)}%`);
  const disks = host.volumes.map((volume) => `, disk ${percent(volume.percent)} (${printable(volume.folder)})`);
  const blocks = [
    `---\nversion: 1\nrule: ${rule}\ntime: ${time.toISOString()}\n---`,
    `# LLM Stream Guard incident: ${rule}`,
    summary,
    "## Evidence",
    [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n"),
    "## Process tree",
    tree.length > 0 ? fenced(tree, env) : "No process was left.",
    "## Host",
    `CPU ${percent(host.cpu)}, memory ${percent(host.memory)}${disks.join("")}.`,
    "## What was done",
    done,
    ...excerpts.flatMap(({ source, lines, whyMissing }) => [
      `## ${source}`,
      whyMissing ? `No excerpt: ${whyMissing}.` : fenced(lines, env),
    ]),
  ];
  return `${blocks.join("\n\n")}\n`;
}
