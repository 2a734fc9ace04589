/**
 * Wraps `read` so that each caller gets the result of a read that began after its call. For each key one read
 * runs and one waits, however many callers there are.
 */
export function freshReads<Result>(read: (key: string) => Promise<Result>): (key: string) => Promise<Result> {
  const reads = new Map<string, { running: Promise<Result>; next?: Promise<Result> }>();

  function begin(key: string): Promise<Result> {
    const running = read(key).finally(() => {
      if (!reads.get(key)?.next) reads.delete(key);
    });
    reads.set(key, { running });
    return running;
  }

  return (key) => {
    const current = reads.get(key);
    if (!current) return begin(key);
    const again = (): Promise<Result> => begin(key);
    return (current.next ??= current.running.then(again, again));
  };
}
