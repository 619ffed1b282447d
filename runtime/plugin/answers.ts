// The handlers of /guard and of the metrics. They are a bundle of their own, since only a gateway needs them.
export { answerCommand } from "./chat.ts";
export { serveMetrics } from "./metrics.ts";
