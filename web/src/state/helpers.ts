/** Remembers the last call, so that derived data keeps its identity until its inputs change. */
export function memoized<Args extends unknown[], Result>(compute: (...args: Args) => Result) {
  let last: { args: Args; result: Result } | undefined;
  return (...args: Args): Result => {
    if (!last?.args.every((arg, index) => arg === args[index])) {
      last = { args, result: compute(...args) };
    }
    return last.result;
  };
}

/** Runs one at a time. Calls that arrive during a run share a single next one. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= running.then(() => {
      next = undefined;
      return work();
    });
    running = next.catch(() => {});
    return next;
  };
}

/** `fresh`, unless `known` says the same: then nothing that depends on it is redrawn. */
export const unlessSame = <T>(known: T | undefined, fresh: T): T =>
  JSON.stringify(known) === JSON.stringify(fresh) ? (known as T) : fresh;
