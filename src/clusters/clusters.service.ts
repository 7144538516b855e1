import { Inject, Injectable } from '@nestjs/common';
import { type Caller, namesOf } from '../contract/caller.js';
import type { ClusterRef } from '../contract/cluster.js';
import { DroverError } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { suggest } from '../contract/nearest.js';
import { Clock } from '../platform/clock.js';
import { isPattern, matchesCluster, mayReach } from '../platform/patterns.js';
import { type ListedCluster, type Provider, ProviderError } from '../providers/port/index.js';
import { type ClusterList, Listing } from './listing.js';

export const HOW_TO_CONNECT =
  'No connection is set up. Set IBMCLOUD_API_KEY, or RANCHER_URL and RANCHER_TOKEN_KEY, or list connections in a --config file, and start the server again.';
/** The injection token of the providers, one for each connection. */
export const PROVIDERS = Symbol('PROVIDERS');
const LIST_MAX_AGE_MS = 60_000;

export interface Discovery extends ClusterList {
  /** One for each connection that did not answer. */
  failures: ProviderError[];
}

/** The connections, and the clusters that they see. */
@Injectable()
export class ClustersService {
  private readonly listings: Listing[];

  constructor(
    @Inject(PROVIDERS) readonly providers: Provider[],
    clock: Clock,
  ) {
    this.listings = providers.map((provider) => new Listing(provider, clock));
  }

  providerOf({ connection }: Pick<ClusterRef, 'connection'>): Provider {
    const provider = this.providers.find((known) => known.connection === connection);
    if (provider) return provider;
    throw new ProviderError(
      'PROVIDER_UNREACHABLE',
      connection,
      'this process has no such connection',
      'Give every API and worker process the same connections.',
    );
  }

  async discover(maxAgeMs = LIST_MAX_AGE_MS, providers = this.providers): Promise<Discovery> {
    const failures: ProviderError[] = [];
    const lists = await Promise.all(
      this.listingsOf(providers).map((listing) =>
        listing.read(maxAgeMs).catch((error: unknown) => {
          if (!(error instanceof ProviderError)) throw error;
          failures.push(error);
          return { clusters: [], gaps: [] };
        }),
      ),
    );
    return { clusters: lists.flatMap(({ clusters }) => clusters), gaps: lists.flatMap(({ gaps }) => gaps), failures };
  }

  /** Finds the one cluster that a name, an id or `connection:name` means. */
  async resolve(given: string, caller: Caller): Promise<ListedCluster> {
    const named = this.providers.filter(({ connection }) => given.startsWith(`${connection}:`));
    const providers = named.length > 0 ? named : this.providers;
    const visible = (listed: ListedCluster[]): ListedCluster[] => listed.filter((one) => mayReach(caller, one));
    const isMeant = (one: ListedCluster): boolean => namesOf(one).includes(given);
    const lists = await Promise.all(this.listingsOf(providers).map((listing) => listing.readSoon(LIST_MAX_AGE_MS)));
    // Only a name that no list holds has to wait for every connection.
    const { clusters, gaps, failures } = visible(lists.flat()).some(isMeant)
      ? { clusters: lists.flat(), gaps: [], failures: [] }
      : await this.discover(0, providers);
    const found = visible(clusters).filter(isMeant);
    const [cluster, another] = found;
    if (cluster && another) {
      const choices = found.map(
        ({ connection, id, name }) =>
          `${connection}:${connection === another.connection && connection === cluster.connection ? id : name}`,
      );
      throw new DroverError(
        'invalid',
        'AMBIGUOUS_CLUSTER',
        `${shown(given)} names several clusters. Write one of: ${choices.join(', ')}.`,
      );
    }
    if (cluster) return cluster;
    if (failures[0]) throw failures[0];
    if (isPattern(given)) {
      const message = `${shown(given)} is a pattern, and this takes one cluster. Name one, or use a campaign for many.`;
      throw new DroverError('not-found', 'UNKNOWN_CLUSTER', message);
    }
    const advice =
      this.providers.length === 0
        ? HOW_TO_CONNECT
        : suggest(
            given,
            visible(clusters).map(({ name }) => name),
          );
    const sentences = [`There is no cluster ${shown(given)}.`, advice, ...gaps.map(({ message }) => message)];
    throw new DroverError('not-found', 'UNKNOWN_CLUSTER', sentences.join(' '));
  }

  /** Finds the clusters that a pattern matches, or the one that a name means. Finding none is an error. */
  async select(given: string, caller: Caller): Promise<ListedCluster[]> {
    if (!isPattern(given)) return [await this.resolve(given, caller)];
    const { clusters, failures } = await this.discover();
    const found = clusters.filter((one) => mayReach(caller, one) && matchesCluster([given], one));
    if (found.length > 0) return found;
    throw failures[0] ?? new DroverError('not-found', 'UNKNOWN_CLUSTER', `No cluster matches ${shown(given)}.`);
  }

  private listingsOf(providers: Provider[]): Listing[] {
    return this.listings.filter(({ provider }) => providers.includes(provider));
  }
}
