const DECIMAL: Partial<Record<string, number>> = { n: -9, u: -6, m: -3, '': 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** Parses a quantity such as `250m`, `1.5Gi` or `1e3` into thousandths, so that sums of CPU stay exact. */
export function parseQuantity(text: string | undefined): number | undefined {
  const [, number, binary, decimal = ''] =
    /^(\+?[\d.]+(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([numkMGTPE]))?$/.exec(text ?? '') ?? [];
  const factor = binary ? 1024 ** ('KMGTPE'.indexOf(binary) + 1) : 10 ** (DECIMAL[decimal] ?? 0);
  const value = Math.round(Number(number) * factor * 1000);
  return Number.isNaN(value) ? undefined : value;
}
