// An unattended source is what a default pause applies to. Its id is `cron:JOB`, `webhook:AGENT[/NAME]`,
// `heartbeat:AGENT`, or `sessions:KEY` for sessions that message each other, where KEY is the one that began it.

const partsOf = (source: string): [kind: string, id: string] => {
  const colon = source.indexOf(":");
  return [source.slice(0, colon), source.slice(colon + 1)];
};

export const jobIdOfSource = (source: string): string | undefined =>
  source.startsWith("cron:") ? partsOf(source)[1] : undefined;

/** Words for a sentence, as in `the job "digest"`. */
export function sourceName(source: string, job = ""): string {
  const [kind, id] = partsOf(source);
  if (kind === "cron") return job ? `the job "${job}"` : `the job ${id}`;
  if (kind === "webhook")
    return id.includes("/") ? `the webhook ${id.split("/")[1]}` : `the webhooks of the agent ${id}`;
  return kind === "heartbeat" ? `the heartbeat of the agent ${id}` : `the exchange between ${id} and other sessions`;
}
