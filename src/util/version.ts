import { version } from "../../package.json";

export const VERSION: string = version;

export const isNewer = (version: string, than: string): boolean => {
  const [ours, theirs] = [version, than].map((text) => text.split(".").map((part) => Number.parseInt(part, 10)));
  const difference = ours?.map((part, i) => part - (theirs?.[i] ?? 0)).find((step) => step !== 0);
  return (difference ?? 0) > 0;
};
