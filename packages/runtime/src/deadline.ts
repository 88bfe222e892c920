/** The work's result, or `late()`'s once `ms` have passed. */
export async function within<T, Late>(ms: number, work: Promise<T>, late: () => Late): Promise<T | Late> {
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise<void>((resolve) => {
    // An answer that is already waiting in a pipe is read first.
    timer = setTimeout(() => setImmediate(resolve), ms);
  });
  try {
    const first = await Promise.race([work.then((value) => ({ value })), expired]);
    return first ? first.value : late();
  } finally {
    clearTimeout(timer);
  }
}
