// What the plugin answers with. It is bundled apart, since only a gateway needs it.
export { answerCommand } from "./chat.ts";
export { serveMetrics } from "./metrics.ts";
