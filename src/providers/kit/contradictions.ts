// A list that is cut short looks like a cluster with nothing left to do, so each read is held against the provider's counts.
import { isReady, type KubeNode } from '../../kubernetes/objects.js';
import { ProviderError } from '../port/index.js';

interface Tally {
  /** What the provider lists, in the plural. */
  noun: string;
  listed: number;
  /** How many there are by the provider's own count. */
  counted: number;
  /** The Nodes that name a machine which the list lacks. Undefined if the Nodes could not be read. */
  strays: KubeNode[] | undefined;
}

/** Says how a list falls short, if it does. A count that is only a little higher is overruled by Nodes that agree with the list. */
export function shortfallOf({ noun, listed, counted, strays }: Tally): string | undefined {
  if (listed < counted && (listed * 2 < counted || strays?.length !== 0))
    return `it lists ${listed} ${noun}, but counts ${counted}`;
  const running = strays?.filter(isReady).length ?? 0;
  return running > listed ? `it lists ${listed} ${noun}, but ${running} more have Nodes that are Ready` : undefined;
}

export const contradiction = (connection: string, cluster: string, detail: string): ProviderError =>
  new ProviderError(
    'PROVIDER_UNREACHABLE',
    connection,
    `the provider's answers about ${cluster} contradict each other: ${detail}`,
    'Drover waits until they agree, which usually takes moments.',
  );
