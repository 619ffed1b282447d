import { Command, Option } from "commander";
import { CHANNELS } from "../../src/detect/verdict.ts";
import { type ScanOptions, scan } from "./scan.ts";
import { STANDARD_INPUT } from "./text.ts";

const EXAMPLES = `
Examples:
  llm-stream-guard scan ~/.openclaw/agents                     every past session
  llm-stream-guard scan ~/.openclaw/llm-stream-guard/output    the streams that were cut
  cat reply.txt | llm-stream-guard scan --channel thinking

Nothing is changed. Exits with 0 whatever would be cut, and with 1 if something could not be read.`;

export const scanCommand = new Command("scan")
  .description("show where each preset of the loop detector would cut, and which runs went round in circles")
  .argument("[files...]", "text, saved cuts, transcripts, session databases, folders, or - for standard input")
  .addOption(new Option("--channel <name>", "read every file as the plain text of this channel").choices(CHANNELS))
  .option("--json", "print one JSON document")
  .addHelpText("after", EXAMPLES)
  .action(async (files: string[], options: ScanOptions, command: Command) => {
    if (files.length === 0 && process.stdin.isTTY) command.error("error: name a file, or pipe text in");
    if (!(await scan(files.length > 0 ? files : [STANDARD_INPUT], options))) process.exitCode = 1;
  });
