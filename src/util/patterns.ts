/** One pattern that matches any of these, so that each can stand on a line of its own, with its comment. */
export const anyOf = (patterns: RegExp[], flags = ""): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);
