// The handlers of /guard, the metrics and the owner's messages. They are a bundle of their own, since only a gateway needs them.
export { answerCommand } from "./chat.ts";
export { keepJobs } from "./jobs.ts";
export { startMessages } from "./messages.ts";
export { serveMetrics } from "./metrics.ts";
export { servePage } from "./page.ts";
