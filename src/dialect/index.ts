import type { Json } from "../json/json.ts";
import { anthropic } from "./anthropic/index.ts";
import type { Dialect } from "./dialect.ts";
import { google } from "./google/index.ts";
import { ollama } from "./ollama/index.ts";
import { openaiCompletions } from "./openai-completions/index.ts";
import { openaiResponses } from "./openai-responses/index.ts";

export const DIALECTS: Dialect[] = [openaiCompletions, openaiResponses, anthropic, google, ollama];

export const dialectAt = (path: string): Dialect | undefined => DIALECTS.find((dialect) => dialect.path.test(path));

export const dialectOf = (event: Json): Dialect | undefined => DIALECTS.find((dialect) => dialect.recognizes(event));
