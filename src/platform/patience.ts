/** Says whether `work` settled in time. The work is not cancelled. */
export async function settlesWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, Math.max(0, ms), false)));
  const settled = (): boolean => true;
  return Promise.race([work.then(settled, settled), late]).finally(() => clearTimeout(timer));
}
