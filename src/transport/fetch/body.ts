// The body that the caller reads.

/** A stream that nobody has read for two of these is abandoned. */
const IDLE_CHECK_MS = 14_000;

export interface BodySource {
  read(): Promise<{ value?: Uint8Array }>;
  /** These two take what a read gave, and send, close or fail as they see fit. No chunk is the end. */
  onChunk(chunk: Uint8Array | undefined): Promise<void> | undefined;
  onError(error: unknown): Promise<void> | undefined;
  cancel(reason: unknown): Promise<void>;
  /** The caller has stopped reading, perhaps for good. */
  onAbandoned(): void;
}

export interface GuardedBody {
  stream: ReadableStream<Uint8Array>;
  /** Gathers bytes for the next flush. `isOwn` says that nothing else refers to their memory. */
  send(bytes: Uint8Array, isOwn?: boolean): void;
  flush(): void;
  /** These two take effect once the caller has read all that was sent. */
  close(): void;
  fail(error: unknown): void;
}

/** Like a native body, it reads from upstream only when asked, and can be read into the caller's own buffer. */
export function createBody(isByteStream: boolean, source: BodySource): GuardedBody {
  let controller: ReadableStreamDefaultController<Uint8Array> | ReadableByteStreamController;
  let pieces: Uint8Array[] = [];
  let canTransfer = false;
  let hasFlushed = false;
  let ending: { error?: unknown; isFailure: boolean } | undefined;
  let isOver = false;
  let isPulling = false;
  let wasPulled = false;
  let timer: NodeJS.Timeout | undefined;

  function checkIdle(): void {
    const isAbandoned = !isPulling && !wasPulled;
    wasPulled = false;
    timer = isAbandoned ? undefined : timer?.refresh();
    if (isAbandoned) source.onAbandoned();
  }

  function finish(): void {
    isOver = true;
    clearTimeout(timer);
  }

  function flush(): void {
    const [first] = pieces;
    if (!first || isOver) return;
    // A byte stream takes over the memory that it is given.
    let chunk = first;
    if (pieces.length > 1 || !canTransfer) {
      chunk = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
      let at = 0;
      for (const piece of pieces) {
        chunk.set(piece, at);
        at += piece.length;
      }
    }
    pieces = [];
    hasFlushed = true;
    controller.enqueue(chunk as Uint8Array<ArrayBuffer>);
  }

  // This runs for every token, so it chains one promise where async functions would chain several.
  const readOn = (): Promise<void> => source.read().then(onRead, (error) => after(source.onError(error)));
  const onRead = ({ value }: { value?: Uint8Array }): Promise<void> | undefined => after(source.onChunk(value));

  function pull(): Promise<void> | undefined {
    isPulling = true;
    hasFlushed = false;
    timer ??= setTimeout(checkIdle, IDLE_CHECK_MS).unref();
    return ending ? after(undefined) : readOn();
  }

  function after(work: Promise<void> | undefined): Promise<void> | undefined {
    if (work) return work.then(() => after(undefined));
    flush();
    if (!hasFlushed && !ending && !isOver) return readOn();
    settle();
    return undefined;
  }

  function settle(): void {
    isPulling = false;
    wasPulled = true;
    // An error would discard what is queued, so it waits for the next read.
    if (!ending || isOver || (ending.isFailure && hasFlushed)) return;
    finish();
    if (ending.isFailure) controller.error(ending.error);
    else controller.close();
    if ("byobRequest" in controller) (controller.byobRequest as { respond(bytes: number): void } | null)?.respond(0);
  }

  const underlying = {
    type: isByteStream ? "bytes" : undefined,
    start(given: typeof controller) {
      controller = given;
    },
    pull,
    cancel(reason: unknown) {
      finish();
      return source.cancel(reason);
    },
  };
  timer = setTimeout(checkIdle, IDLE_CHECK_MS).unref();
  return {
    stream: new ReadableStream<Uint8Array>(underlying as never, { highWaterMark: 0 }),
    send(bytes, isOwn = false) {
      if (bytes.length === 0) return;
      pieces.push(bytes);
      canTransfer = isOwn;
    },
    flush,
    close() {
      ending ??= { isFailure: false };
    },
    fail(error) {
      ending ??= { error, isFailure: true };
    },
  };
}
