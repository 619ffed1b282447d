/** Pieces are joined this many at a time: kept apart, each token would cost ten times its size. */
const PIECES_PER_CHUNK = 256;

export interface TextBuffer {
  add(text: string): void;
  /** All that was added or, past the limit, at least the latest `limitChars` of it. */
  text(): string;
}

export function createTextBuffer(limitChars: number, onDrop?: (text: string) => void): TextBuffer {
  const chunks: string[] = [];
  let pieces: string[] = [];
  let chunkChars = 0;
  let pieceChars = 0;
  return {
    add(text) {
      pieces.push(text);
      pieceChars += text.length;
      if (pieces.length < PIECES_PER_CHUNK && pieceChars < 4096) return;
      chunks.push(pieces.join(""));
      chunkChars += pieceChars;
      pieces = [];
      pieceChars = 0;
      while (chunkChars - (chunks[0]?.length ?? 0) >= limitChars) {
        const oldest = chunks.shift() ?? "";
        chunkChars -= oldest.length;
        onDrop?.(oldest);
      }
    },
    text: () => chunks.join("") + pieces.join(""),
  };
}
