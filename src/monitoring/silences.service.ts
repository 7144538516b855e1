import { Injectable } from '@nestjs/common';
import { ClustersService } from '../clusters/clusters.service.js';
import type { ClusterRef } from '../contract/cluster.js';
import { listSome } from '../contract/nearest.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { matchesCluster } from '../platform/patterns.js';
import { Runtime } from '../platform/runtime.js';
import { SYSTEM } from '../platform/store/stream-repository.js';
import type { Silence, UpgradeEvent } from '../upgrades/domain/events.js';
import { SILENCE_LIFE_MS } from '../upgrades/domain/evolve-silences.js';
import type { UpgradeState } from '../upgrades/domain/state.js';
import type { Silencer } from '../upgrades/silencer.js';
import { UpgradeReconciler } from '../upgrades/upgrade.reconciler.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import { endSilence, findSilences, makeSilence, type SilenceTerms } from './alertmanager.js';
import { silencesSchema } from './config.js';
import { Endpoint, EndpointError } from './endpoint.js';
import { fillMatcher } from './matchers.js';
import { valuesOf } from './placeholders.js';
import { probe, type Probed } from './probes.js';

/** A silence takes two calls, and the write behind it has to leave within 10 s of its record. */
const TIMEOUT_MS = 4000;

interface Rule {
  endpoint: Endpoint;
  clusters: string[];
  matchers: string[];
}

const termsOf = ({ matchers }: Rule, cluster: ClusterRef, node: string, upgrade: string): SilenceTerms => ({
  comment: `Upgrade ${upgrade} has node ${node} out of service.`,
  matchers: matchers.map((matcher) => fillMatcher(matcher, { ...valuesOf(cluster), node })),
});

/** Gives the reason why the call failed, or undefined if it did not. */
const faultOf = (call: Promise<unknown>): Promise<string | undefined> =>
  call.then(
    () => undefined,
    (error: unknown) => {
      if (!(error instanceof EndpointError)) throw error;
      return error.message;
    },
  );

const probedOf = (rule: Rule, index: number): Probed => ({
  name: `silence ${index + 1}`,
  clusters: rule.clusters,
  attempt: async (cluster) => {
    const fault = await faultOf(findSilences(rule.endpoint, termsOf(rule, cluster, 'example', '')));
    const server = `Alertmanager at ${rule.endpoint.url}`;
    if (fault === undefined) return { status: 'ok', message: `${server} lists its silences.` };
    const hint = 'Fix its URL or its credentials. Upgrades go on without the silence.';
    return { status: 'failed', message: `${server} gave no usable answer: ${fault}.`, hint };
  },
});

/** Keeps the silences of the config file in Alertmanager. The upgrade's engine decides when. */
@Injectable()
export class SilencesService implements Silencer {
  private readonly rules: Rule[];

  constructor(
    private readonly runtime: Runtime,
    private readonly repository: UpgradeRepository,
    reconciler: UpgradeReconciler,
    clusters: ClustersService,
    diagnostics: Diagnostics,
  ) {
    this.rules = (runtime.config.section('silences', silencesSchema) ?? []).map((entry, index) => ({
      endpoint: new Endpoint(entry.alertmanager, `silences.${index}.alertmanager`, TIMEOUT_MS, runtime),
      clusters: entry.clusters ?? ['*'],
      matchers: entry.matchers,
    }));
    reconciler.silencer = this;
    diagnostics.add('silences', (caller, only) => probe(this.rules.map(probedOf), clusters, caller, only));
  }

  covers(cluster: ClusterRef): boolean {
    return this.rulesOf(cluster).length > 0;
  }

  async apply(action: 'make' | 'end', silence: Silence, { id, cluster }: UpgradeState): Promise<void> {
    const now = this.runtime.clock.now();
    const call = (rule: Rule, node: string): Promise<void> => {
      const terms = termsOf(rule, cluster, node, id);
      return action === 'make'
        ? makeSilence(rule.endpoint, terms, now, now + SILENCE_LIFE_MS)
        : endSilence(rule.endpoint, terms);
    };
    const faults = await Promise.all(
      this.rulesOf(cluster).flatMap((rule) => silence.nodes.map((node) => faultOf(call(rule, node)))),
    );
    const fault = faults.find((one) => one !== undefined);
    let outcome: UpgradeEvent = { type: action === 'make' ? 'SilenceMade' : 'SilenceEnded', data: silence };
    if (fault !== undefined) {
      const message = `Could not ${action} the silence for ${listSome(silence.nodes, 3)}: ${fault}.`;
      this.runtime.log.warn({ upgrade: id, cause: fault }, `Could not ${action} a silence; the upgrade goes on`);
      outcome = { type: 'SilenceFailed', data: { ...silence, action, message } };
    }
    await this.repository.update(id, SYSTEM, () => [outcome], { wake: true });
  }

  private rulesOf(cluster: ClusterRef): Rule[] {
    return this.rules.filter(({ clusters }) => matchesCluster(clusters, cluster));
  }
}
