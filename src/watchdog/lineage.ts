import { looksLikeGateway } from "../openclaw/entry.ts";
import { harnessOf } from "../openclaw/harnesses.ts";
import type { Mark } from "../store/mark.ts";
import { type AgentProcess, type Listed, SPARE_VARIABLE } from "./sample.ts";

export const meansSpare = (value: string | undefined): boolean => !/^(|0|false|no|off)$/i.test(value?.trim() ?? "");

/** A shell that sets the variable for its own loop shows it only in its command line. */
const SPARE_IN_COMMAND = new RegExp(`\\b${SPARE_VARIABLE}=["'\\\\]*(1|true|yes|on)\\b`, "i");

export interface Surroundings {
  argvOf(process: Listed): string[];
  heavyEntryOf(name: string, argv: string[]): string | undefined;
  /** The gateways of this state folder, and the watchdog. */
  protectedPids: ReadonlySet<number>;
  /** The agent's commands that have started one of those gateways. */
  protectedCommands: ReadonlySet<string>;
  /** By PID, the commands of processes that are known to be the agent's, though they show no mark. */
  recorded?: ReadonlyMap<number, string>;
}

interface Member {
  listed: Listed;
  process: AgentProcess;
  matcher: Surroundings["heavyEntryOf"];
  /** By its environment or an ancestor's. */
  asksSpare: boolean;
  asksInCommand: boolean;
  isGateway: boolean;
  isGatewaysOwn: boolean;
}

type Lineage = (all: ReadonlyMap<number, Listed>, around: Surroundings) => AgentProcess[];

/** Each command of a harness is named after its first process. */
const sharedId = ({ commandId }: Mark, pid: number, inherited: string | undefined): string =>
  inherited?.startsWith(`${commandId}-`) ? inherited : `${commandId}-${pid}`;

function describe(listed: Listed, known: Member | undefined, around: Surroundings) {
  if (known?.listed === listed && known.matcher === around.heavyEntryOf) {
    const { process, asksInCommand, isGateway } = known;
    return { argv: process.argv, heavy: process.heavy, asksInCommand, isGateway };
  }
  const argv = around.argvOf(listed);
  const heavy = around.heavyEntryOf(listed.name, argv);
  const asksInCommand = argv.some((arg) => SPARE_IN_COMMAND.test(arg));
  return { argv, heavy, asksInCommand, isGateway: looksLikeGateway(listed.name, argv) };
}

/** Remembers what it has seen, so a process stays the agent's when it is orphaned or clears its environment. */
export function createLineage(stateId: string): Lineage {
  let members = new Map<number, Member>();

  return (all, around) => {
    const earlier = members;
    members = new Map();
    const visited = new Set<number>();

    function place(listed: Listed | undefined): Member | undefined {
      if (!listed) return undefined;
      const { pid, ppid, start, startedAt, name, session, ignoresHangUp, mark } = listed;
      if (visited.has(pid)) return members.get(pid);
      visited.add(pid);
      if (mark && mark.stateId !== stateId) return undefined;
      const parent = place(all.get(ppid));
      const known = earlier.get(pid)?.listed.start === start ? earlier.get(pid) : undefined;
      const inherited = known?.process.commandId ?? around.recorded?.get(pid) ?? parent?.process.commandId;
      const commandId = mark?.isShared ? sharedId(mark, pid, inherited) : (mark?.commandId ?? inherited);
      if (!commandId) return undefined;
      // A new mark begins a new command, which owes nothing to the gateway above it. Until its `exec`, that
      // command was a fork of the gateway.
      const [above, before] = [parent, known].map((kin) => (kin?.process.commandId === commandId ? kin : undefined));
      const { argv, heavy, asksInCommand, isGateway } = describe(listed, before, around);
      // A process that has lost its mark, to `env -i` or by setting its title, has lost the other variable with it.
      const hidesWish = !mark && (above?.asksInCommand || before?.asksInCommand);
      const own = { pid, ppid, start, startedAt, name, session, ignoresHangUp };
      const launcher = mark?.isShared && !above ? all.get(ppid) : undefined;
      const isHarnessChild = launcher && harnessOf(around.argvOf(launcher)) !== undefined;
      const member: Member = {
        listed,
        process: { ...own, isHarnessChild, argv, commandId, heavy: heavy ?? above?.process.heavy },
        matcher: around.heavyEntryOf,
        asksSpare: Boolean(listed.asksSpare || above?.asksSpare || before?.asksSpare || hidesWish),
        asksInCommand,
        isGateway: isGateway || around.protectedPids.has(pid),
        isGatewaysOwn: Boolean(above?.isGateway || above?.isGatewaysOwn || before?.isGatewaysOwn),
      };
      members.set(pid, member);
      return member;
    }

    // Nearly all are strangers, so the search starts from the marked and the known, and spreads to their children.
    for (const pid of [...earlier.keys(), ...(around.recorded?.keys() ?? [])]) place(all.get(pid));
    for (let found = -1; found < members.size; ) {
      found = members.size;
      all.forEach((listed) => void ((listed.mark || members.has(listed.ppid)) && place(listed)));
    }
    // All of such a command is left alone, since the end of a launcher or a shell may take the gateway with it.
    const hosts = new Set(around.protectedCommands);
    for (const { isGateway, process } of members.values()) if (isGateway) hosts.add(process.commandId);
    return [...members.values()].map(({ process, isGatewaysOwn, asksSpare, asksInCommand }) => {
      if (isGatewaysOwn || hosts.has(process.commandId)) process.spared = "gateway";
      else if (asksSpare || asksInCommand) process.spared = "asked";
      return process;
    });
  };
}
