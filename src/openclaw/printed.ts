// Works out from a shell command line which files it prints, without running it.
const READER = /^(?:cat|head|tail|sed|awk|nl|less|more|bat|type|Get-Content|safe_read|jq|yq|tac|sort)$/;
const TAKES_SCRIPT = /^(?:sed|awk|jq|yq)$/;
const FILTER =
  /^(?:cat|head|tail|sed|awk|nl|less|more|grep|rg|cut|tr|fold|expand|wc|jq|yq|tac|sort|uniq|column|iconv)$/;
/** These print next to nothing. */
const QUIET = /^(?:cd|echo|printf|pwd|export|set|unset|true|wc|test|\[)$/;
const DIFF = /^(?:diff |git (?:-[Cc] \S+ |--\S+ )*(?:diff|show|blame)\b|(?:gh pr|glab mr|hg|svn|jj) diff\b)/;
const SHELL = /^(?:ba|z|da)?sh$/;
/** A quoted word, a redirection of output, a plain word, or what ends a command. */
const TOKEN = /"[^"]*"|'[^']*'|[\d&]?>+(?:&\d|[ \t]*[^\s<>;&|()]*)|(?:\\ |[^\s"'<>;&|()])+|\|\||[;&|()\n]/g;
/** A longer command is a script or holds a file's text. It isn't parsed, since every later request repeats it. */
const MAX_COMMAND_CHARS = 16_384;
/** Longer than a real path, so that a line of many `cd`s can't grow one without end. */
const MAX_FOLDER_CHARS = 1024;

export interface Printed {
  files: string[];
  hasDiff: boolean;
}

/** The words of each command in a line, and whether it reads from a pipe. */
function stepsOf(command: string): { words: string[]; isPiped: boolean }[] {
  const steps = [{ words: [] as string[], isPiped: false }];
  const line = command.replaceAll("\\\n", " ").replace(/\bpython3? -m json\.tool\b/g, "cat");
  for (const token of line.match(TOKEN) ?? []) {
    if (/^[\d&]?>/.test(token)) continue;
    if (/^[;&|()\n]/.test(token)) steps.push({ words: [], isPiped: token === "|" });
    else steps.at(-1)?.words.push(token.replace(/^["']|["']$/g, "").replaceAll("\\ ", " "));
  }
  return steps.filter(({ words }) => words.length > 0);
}

const within = (folder: string, name: string): string =>
  folder && !/^[/~$]/.test(name) ? `${folder.slice(-MAX_FOLDER_CHARS)}/${name}` : name;

/** Returns undefined if the command may print anything other than files and diffs. */
export function printedBy(command: string, workdir: unknown): Printed | undefined {
  if (command.length > MAX_COMMAND_CHARS || /`|\$\(/.test(command)) return undefined;
  let folder = typeof workdir === "string" ? workdir : "";
  const printed: Printed = { files: [], hasDiff: false };
  for (const { words, isPiped } of stepsOf(command)) {
    const [path = "", ...args] = /^(?:sudo|command)$/.test(words[0] ?? "") ? words.slice(1) : words;
    const program = path.slice(path.lastIndexOf("/") + 1);
    const [first = "", script = ""] = args;
    if (program === "cd") folder = first.startsWith("..") ? first : within(folder, first);
    if (QUIET.test(program) || (isPiped && FILTER.test(program))) continue;
    if (DIFF.test([program, ...args].join(" "))) printed.hasDiff = true;
    else if (READER.test(program)) {
      const names = args.filter((word) => !/^(?:-|\+?\d+$)/.test(word)).slice(TAKES_SCRIPT.test(program) ? 1 : 0);
      // safe_read takes a range after the name.
      for (const name of names) printed.files.push(within(folder, name.replace(/:[\d+-]+$/, "")).replaceAll("\\", "/"));
    } else {
      const inner = SHELL.test(program) && /^-\w*c$/.test(first) ? printedBy(script, folder) : undefined;
      if (!inner) return undefined;
      printed.files = printed.files.concat(inner.files);
      printed.hasDiff ||= inner.hasDiff;
    }
  }
  return printed;
}
