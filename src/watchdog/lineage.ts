import { looksLikeGateway } from "../openclaw/entry.ts";
import { harnessOf } from "../openclaw/harnesses.ts";
import type { Mark } from "../store/mark.ts";
import { type AgentProcess, type HostProcess, SPARE_VARIABLE } from "./sample.ts";

export const meansSpare = (value: string | undefined): boolean => !/^(|0|false|no|off)$/i.test(value?.trim() ?? "");

/** /proc/PID/environ shows only the initial environment (proc(5)), so a shell's own `export` shows only in argv. */
const SPARE_IN_COMMAND = new RegExp(`\\b${SPARE_VARIABLE}=["'\\\\]*(1|true|yes|on)\\b`, "i");

export interface LineageInputs {
  argvOf(process: HostProcess): string[];
  /** Gives the heavy-work list of the command's agent. */
  matcherFor(commandId: string): (name: string, argv: string[]) => string | undefined;
  /** The PIDs of this state folder's gateways, and of the watchdog itself. */
  protectedPids: ReadonlySet<number>;
  /** The ids of the agent's commands that started one of those gateways. */
  protectedCommands: ReadonlySet<string>;
  /** The ids of the commands that the owner has allowed. */
  allowedCommands?: string[];
  /** Command ids by PID, for processes that are known to be the agent's although they show no mark. */
  recorded?: ReadonlyMap<number, string>;
}

interface Member {
  listed: HostProcess;
  process: AgentProcess;
  matcher: ReturnType<LineageInputs["matcherFor"]>;
  /** The spare variable is set in its environment or an ancestor's. */
  hasSpareVariable: boolean;
  hasSpareInArgv: boolean;
  isGateway: boolean;
  isGatewaysOwn: boolean;
}

type Lineage = (all: ReadonlyMap<number, HostProcess>, inputs: LineageInputs) => AgentProcess[];

/** All commands of Codex or the Claude CLI share one mark, so each gets an id from the PID of its first process. */
const sharedId = ({ commandId }: Mark, pid: number, inherited: string | undefined): string =>
  inherited?.startsWith(`${commandId}-`) ? inherited : `${commandId}-${pid}`;

function describe(listed: HostProcess, known: Member | undefined, matcher: Member["matcher"], inputs: LineageInputs) {
  if (known?.listed === listed && known.matcher === matcher) {
    const { process, hasSpareInArgv, isGateway } = known;
    return { argv: process.argv, heavy: process.heavy, hasSpareInArgv, isGateway };
  }
  const argv = inputs.argvOf(listed);
  const heavy = matcher(listed.name, argv);
  const hasSpareInArgv = argv.some((arg) => SPARE_IN_COMMAND.test(arg));
  return { argv, heavy, hasSpareInArgv, isGateway: looksLikeGateway(listed.name, argv) };
}

/** Makes a function that picks out the agent's processes. One stays the agent's if it is orphaned or loses its mark. */
export function createLineage(stateId: string): Lineage {
  let members = new Map<number, Member>();

  return (all, inputs) => {
    const earlier = members;
    members = new Map();
    const visited = new Set<number>();

    function place(listed: HostProcess | undefined): Member | undefined {
      if (!listed) return undefined;
      const { pid, ppid, start, startedAt, name, session, ignoresHangUp, mark } = listed;
      if (visited.has(pid)) return members.get(pid);
      visited.add(pid);
      if (mark && mark.stateId !== stateId) return undefined;
      const parent = place(all.get(ppid));
      const known = earlier.get(pid)?.listed.start === start ? earlier.get(pid) : undefined;
      const inherited = known?.process.commandId ?? inputs.recorded?.get(pid) ?? parent?.process.commandId;
      const commandId = mark?.isShared ? sharedId(mark, pid, inherited) : (mark?.commandId ?? inherited);
      if (!commandId) return undefined;
      // A new mark starts a new command, which inherits nothing from the gateway that it was forked from.
      const [above, before] = [parent, known].map((kin) => (kin?.process.commandId === commandId ? kin : undefined));
      const matcher = inputs.matcherFor(commandId);
      const { argv, heavy, hasSpareInArgv, isGateway } = describe(listed, before, matcher, inputs);
      // `env -i`, or setting a process title, erases the spare variable along with the mark. Go by the command line.
      const lostSpareVariable = !mark && (above?.hasSpareInArgv || before?.hasSpareInArgv);
      const own = { pid, ppid, start, startedAt, name, session, ignoresHangUp };
      const launcher = mark?.isShared && !above ? all.get(ppid) : undefined;
      const isHarnessChild = launcher && harnessOf(inputs.argvOf(launcher)) !== undefined;
      const member: Member = {
        listed,
        process: { ...own, isHarnessChild, argv, commandId, heavy: heavy ?? above?.process.heavy },
        matcher,
        hasSpareVariable: lostSpareVariable || [listed, above, before].some((each) => each?.hasSpareVariable),
        hasSpareInArgv,
        isGateway: isGateway || inputs.protectedPids.has(pid),
        isGatewaysOwn: Boolean(above?.isGateway || above?.isGatewaysOwn || before?.isGatewaysOwn),
      };
      members.set(pid, member);
      return member;
    }

    // Few processes are the agent's, so start from the marked and known ones, and spread to their children.
    for (const pid of [...earlier.keys(), ...(inputs.recorded?.keys() ?? [])]) place(all.get(pid));
    for (let found = -1; found < members.size; ) {
      found = members.size;
      all.forEach((listed) => void ((listed.mark || members.has(listed.ppid)) && place(listed)));
    }
    // Spare all of a command that runs a gateway, since killing its launcher or shell may kill the gateway too.
    const hosts = new Set(inputs.protectedCommands);
    for (const { isGateway, process } of members.values()) if (isGateway) hosts.add(process.commandId);
    return [...members.values()].map(({ process, isGatewaysOwn, hasSpareVariable, hasSpareInArgv }) => {
      if (isGatewaysOwn || hosts.has(process.commandId)) process.spared = "gateway";
      else if (hasSpareVariable || hasSpareInArgv) process.spared = "asked";
      else if (inputs.allowedCommands?.includes(process.commandId)) process.spared = "allowed";
      return process;
    });
  };
}
