export const sum = <T>(items: T[], amountOf: (item: T) => number = Number): number =>
  items.reduce((total, item) => total + amountOf(item), 0);
