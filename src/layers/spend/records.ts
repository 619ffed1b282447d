// The pauses and the notices, as a running process keeps them. A change counts at once, and is stored by `save`.
import fs from "node:fs";
import { storePath } from "../../store/folder.ts";
import { failedJobs, spendNotices, spendPauses } from "../../store/kinds.ts";
import { type PauseRecord, readPauses } from "./pauses.ts";

type Notice = NonNullable<ReturnType<typeof spendNotices.read>>;
export type FailedJob = NonNullable<ReturnType<typeof failedJobs.read>>;

/** Some file systems keep times in whole seconds, or in two. A folder that has changed so lately may do so unseen. */
const COARSEST_TIME_MS = 2000;
/** While the disk fails, no more changes than this wait. */
const MAX_UNSAVED = 1000;

export class SpendRecords {
  pauses = new Map<string, PauseRecord>();
  private readonly notices = new Map<string, Notice>();
  private readonly unsaved = new Map<string, { write(): void; pause?: PauseRecord }>();
  private changedAt: number | undefined;

  constructor(private readonly state: string) {}

  /** Blocks, so it is for the start of the process. */
  load(): void {
    this.pauses = readPauses(this.state);
    for (const notice of spendNotices.values(this.state)) this.notices.set(notice.topic, notice);
  }

  /** Reads the pauses again if any process has changed them. */
  async follow(): Promise<void> {
    const { mtimeMs = 0 } = await fs.promises.stat(storePath(this.state, "pauses")).catch(() => ({ mtimeMs: 0 }));
    if (mtimeMs === this.changedAt && Math.abs(Date.now() - mtimeMs) > COARSEST_TIME_MS) return;
    this.pauses = mtimeMs === 0 ? new Map() : readPauses(this.state);
    this.changedAt = mtimeMs;
    for (const { pause } of this.unsaved.values()) if (pause) this.pauses.set(pause.id, pause);
  }

  setPause(pause: PauseRecord): void {
    this.pauses.set(pause.id, pause);
    this.queue(`pause ${pause.id}`, () => spendPauses.write(this.state, pause.id, pause), pause);
  }

  lastNotice(topic: string): Notice | undefined {
    return this.notices.get(topic);
  }

  setNotice(notice: Notice): void {
    this.notices.set(notice.topic, notice);
    this.queue(`notice ${notice.topic}`, () => spendNotices.write(this.state, notice.topic, notice));
  }

  setFailedJob(job: FailedJob): void {
    this.queue(`job ${job.source}`, () => {
      const earlier = failedJobs.read(this.state, job.source);
      failedJobs.write(this.state, job.source, { ...job, since: earlier?.since ?? job.at });
    });
  }

  /** What it can't write stays for the next call. */
  save(): void {
    for (const [key, { write }] of this.unsaved) {
      write();
      this.unsaved.delete(key);
    }
  }

  private queue(key: string, write: () => void, pause?: PauseRecord): void {
    if (this.unsaved.size < MAX_UNSAVED) this.unsaved.set(key, { write, pause });
  }
}
