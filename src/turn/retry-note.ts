// What the model is told after a cut. It comes as an exchange of its own: Mistral and many chat templates refuse a user
// message right after a user or tool message, and this way nothing that was in the request is edited.

export interface Exchange {
  /** A message in the model's name, which stands between the request's last message and the note. */
  bridge: string;
  note: string;
}

/**
 * For Claude, and where the note has to stand alone. Claude's histories are rebuilt with these words, and its signed
 * thinking is bound to them, so they must never change. The bridge needs no thinking block: Anthropic's "Extended
 * thinking troubleshooting" asks for one only at the start of the turn in progress, and the note begins a new turn.
 */
export const EXPLAINING: Exchange = {
  bridge: "(My reply fell into a loop and was stopped.)",
  note:
    "LLM Stream Guard stopped your last reply because it kept repeating itself. No tool call in it was run. " +
    "Give that reply again from the start, or make the tool call again, without repeating yourself. " +
    "Don't mention this note.",
};

/** For all others. A small model only echoes the words above: see docs/measurements.md. */
export const RESUMING: Exchange = {
  bridge:
    "Sorry, I got stuck repeating myself, so LLM Stream Guard stopped me and ran no tool call. Shall I start again?",
  note: "Yes, that is why I stopped your last reply. Now please do what I asked.",
};

export const isRetryNote = (text: unknown): boolean =>
  [EXPLAINING, RESUMING].some(({ bridge, note }) => text === bridge || text === note);

/** The messages that ask again, each as its role and its words. A request may end with the start of a reply. */
export const noteMessages = (
  endsWithReply: boolean,
  { bridge, note }: Exchange = RESUMING,
): { role: "assistant" | "user"; content: string }[] =>
  endsWithReply
    ? [{ role: "user", content: EXPLAINING.note }]
    : [
        { role: "assistant", content: bridge },
        { role: "user", content: note },
      ];
