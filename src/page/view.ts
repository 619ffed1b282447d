// Which period and agent the page shows, and the links between such views.
import { callerOf } from "../openclaw/caller.ts";

export interface PageView {
  /** Whole days of the owner's, of which today is the last. */
  days: number;
  agent?: string;
}

export const PERIOD_DAYS = [1, 7, 30];
export const DEFAULT_DAYS = 7;

export const periodName = (days: number): string => (days === 1 ? "Today" : `${days} days`);

/** What is not understood counts as not given, as suits a link that someone has edited or cut short. */
export const viewInQuery = (query: URLSearchParams): PageView => ({
  days: PERIOD_DAYS.find((days) => String(days) === query.get("days")) ?? DEFAULT_DAYS,
  agent: callerOf(query.get("agent"), undefined).agent,
});

export const anchorOf = ({ days, agent }: PageView): string => `days-${days}${agent ? `-${agent}` : ""}`;

export const queryOf = ({ days, agent }: PageView): string =>
  `?${new URLSearchParams({ days: String(days), ...(agent && { agent }) })}`;
