// One process's view of what has been spent: the ledger as it last read it, and its own rows since. Counting touches
// only memory. `save` and `refresh` do the disk's work, without blocking.
import { randomBytes } from "node:crypto";
import path from "node:path";
import { makeStoreFolder } from "../../store/folder.ts";
import { isUninstalled } from "../../store/uninstalled.ts";
import { replaceFile } from "../../system/atomic.ts";
import { addSpend, noSpend, type Spend } from "./amounts.ts";
import { addDays, monthOf } from "./days.ts";
import { readLedger, readLedgerSync, WRITER_MS, writeLedger } from "./ledger.ts";
import { addRow, formatLedger, type LedgerFile, type LedgerRow } from "./rows.ts";
import { HISTORY_DAYS } from "./usual.ts";

/** A file is rewritten each second, so it is closed at this size, which takes a millisecond to format. */
const MAX_FILE_ROWS = 300;
/** While the disk fails, this many files wait in memory: about four days of them. Older ones are lost. */
const MAX_WAITING_FILES = 100;

/** The rows of one file that this process writes. */
interface OwnFile {
  name: string;
  day: string;
  openedAt: number;
  rows: Map<string, LedgerRow>;
  isSaved: boolean;
}

/** Whose spend a total is. With neither, it is everyone's. */
export interface SpendScope {
  agent?: string;
  source?: string;
}

const totalKey = (period: string, { agent, source }: SpendScope): string =>
  source === undefined ? `${period} ${agent ?? "*"}` : `${period} source ${source}`;

const contentOf = ({ rows }: OwnFile): LedgerFile => ({ rows: [...rows.values()], merged: [] });

export class Meter {
  /** The ledger as it was last read. Each reading makes a new map. */
  stored = new Map<string, LedgerRow[]>();
  private files: OwnFile[] = [];
  private open: OwnFile | undefined;
  /** The running totals of `today` and its month. Imported spend is in none of them. */
  private totals = new Map<string, Spend>();
  private today = "";
  /** The day before the last change of day. A clock that has jumped ahead may come back to it. */
  private previousDay = "";
  private hasTotals = false;

  constructor(
    private readonly state: string,
    private readonly dayOf: (time: number) => string,
  ) {}

  /** Blocks, so it is for the start of the process. */
  load(): void {
    this.stored = readLedgerSync(this.state, addDays(this.dayOf(Date.now()), -HISTORY_DAYS)).days;
    this.hasTotals = false;
  }

  /** Today's date. The totals follow it, whichever way the clock has moved. */
  day(): string {
    const day = this.dayOf(Date.now());
    if (day === this.today && this.hasTotals) return day;
    if (day !== this.today) this.previousDay = this.today || day;
    this.today = day;
    this.hasTotals = true;
    this.totals = new Map();
    for (const [each, rows] of this.days()) {
      if (monthOf(each) === monthOf(day)) for (const row of rows) this.addToTotals(each, row);
    }
    return day;
  }

  used(period: "day" | "month", scope: SpendScope): Spend {
    this.day();
    return this.totals.get(totalKey(period, scope)) ?? noSpend();
  }

  /** The rows of the last two months, by day. */
  days(): Map<string, LedgerRow[]> {
    const days = new Map(this.stored);
    for (const { day, rows } of this.files) days.set(day, [...(days.get(day) ?? []), ...rows.values()]);
    return days;
  }

  add(row: LedgerRow): void {
    const day = this.day();
    this.closeIfDue(day);
    if (!this.open) {
      const name = `${day}.${process.pid}-${randomBytes(4).toString("hex")}.json`;
      this.open = { name, day, openedAt: Date.now(), rows: new Map(), isSaved: false };
      this.files.push(this.open);
    }
    addRow(this.open.rows, row);
    this.open.isSaved = false;
    this.addToTotals(day, row);
  }

  async save(): Promise<void> {
    if (isUninstalled()) return;
    for (const file of this.files.filter(({ isSaved }) => !isSaved)) {
      file.isSaved = true;
      await writeLedger(this.state, file.name, contentOf(file)).catch((error) => {
        file.isSaved = false;
        this.files = this.files.slice(-MAX_WAITING_FILES);
        throw error;
      });
    }
  }

  /** For a process that is exiting. The open file is written in any case, since its last write may be under way. */
  saveSync(): void {
    if (isUninstalled()) return;
    for (const file of this.files.filter((each) => !each.isSaved || each === this.open))
      replaceFile(path.join(makeStoreFolder(this.state, "spend"), file.name), formatLedger(contentOf(file)));
  }

  /** Takes in what other processes have spent, and lets go of its own files that are closed and saved. */
  async refresh(): Promise<void> {
    this.closeIfDue(this.day());
    const finished = new Set(this.files.filter((file) => file.isSaved && file !== this.open));
    const isInMemory = (name: string): boolean => this.files.some((file) => file.name === name && !finished.has(file));
    const [earlier = ""] = [this.today, this.previousDay].sort();
    const { days } = await readLedger(this.state, addDays(earlier, -HISTORY_DAYS), isInMemory);
    this.stored = days;
    this.files = this.files.filter((file) => !finished.has(file));
    this.hasTotals = false;
  }

  private closeIfDue(today: string): void {
    const { day, openedAt = 0, rows } = this.open ?? {};
    if (day !== today || Math.abs(Date.now() - openedAt) >= WRITER_MS || (rows?.size ?? 0) >= MAX_FILE_ROWS)
      this.open = undefined;
  }

  private addToTotals(day: string, { agent, source, spend, isImported }: LedgerRow): void {
    if (isImported) return;
    const keys = [totalKey("month", {}), totalKey("month", { agent })];
    if (day === this.today) keys.push(totalKey("day", {}), totalKey("day", { agent }), totalKey("day", { source }));
    for (const key of keys) this.totals.set(key, addSpend(this.totals.get(key) ?? noSpend(), spend));
  }
}
