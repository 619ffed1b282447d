// What the guard needs to know of an `openclaw` command line. Every command pays for this file, so it imports nothing.

/** The options of `openclaw` and `openclaw gateway` whose value may be the next word. */
const TAKES_VALUE =
  /^--(profile|log-level|container|port|bind|token(-file)?|auth|password(-file)?|tailscale|ws-log|raw-stream-path)$/;

export interface CommandLine {
  /** True for `gateway` and `gateway run`; false for `gateway status` and every other command. */
  runsGateway: boolean;
  profile?: string;
}

export function readCommandLine(args: readonly string[]): CommandLine {
  const words: string[] = [];
  let profile: string | undefined;
  let staysHere = true;
  for (let i = 0; i < args.length; i++) {
    const arg = args[i] ?? "";
    if (arg === "--profile") profile = args[i + 1];
    else if (arg.startsWith("--profile=")) profile = arg.slice("--profile=".length);
    // After `gateway`, --dev is that command's own option and not the profile.
    else if (arg === "--dev" && words[0] !== "gateway") profile = "dev";
    else if (/^(-h|--help|-V|--version|--container(=.*)?|--update-canary)$/.test(arg)) staysHere = false;
    if (TAKES_VALUE.test(arg)) i++;
    else if (!arg.startsWith("-")) words.push(arg);
  }
  return { runsGateway: staysHere && ["gateway", "gateway run"].includes(words.join(" ")), profile };
}
