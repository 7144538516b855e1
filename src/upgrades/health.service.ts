import { Injectable } from '@nestjs/common';
import { ClustersService } from '../clusters/clusters.service.js';
import type { Caller } from '../contract/caller.js';
import type { Health } from '../contract/health.js';
import { KubernetesError } from '../kubernetes/client.js';
import { ProviderError } from '../providers/port/index.js';
import { resultOf } from './domain/checks.js';
import type { UpgradeState } from './domain/state.js';
import { GateList } from './gates/gate-list.js';
import { awaitedWorkloads, isHeldByWorkloads } from './gates/workloads.gate.js';
import { UpgradeRepository } from './upgrade.repository.js';

/** Reads what an upgrade's workloads and checks show now. That changes too often to be kept in its events. */
@Injectable()
export class HealthService {
  constructor(
    private readonly repository: UpgradeRepository,
    private readonly clusters: ClustersService,
    private readonly gates: GateList,
  ) {}

  async of(id: string, caller: Caller): Promise<Health> {
    const { state } = await this.repository.require(id, caller);
    const [workloads, readings] = await Promise.all([
      this.workloadsOf(state),
      state.ended ? [] : this.gates.readings(state.cluster),
    ]);
    return { ...workloads, checks: readings.map(resultOf) };
  }

  private async workloadsOf(state: UpgradeState): Promise<Omit<Health, 'checks'>> {
    if (!isHeldByWorkloads(state)) return { workloads: [], workloadsProblem: null };
    try {
      const seen = await this.clusters.providerOf(state.cluster).observe(state.cluster, { purpose: 'inventory' });
      const unhealthy = await awaitedWorkloads(state, seen);
      const workloads = unhealthy.map(({ name, description }) => ({ name, message: `${description}.` }));
      return { workloads, workloadsProblem: null };
    } catch (error) {
      if (!(error instanceof ProviderError || error instanceof KubernetesError)) throw error;
      return { workloads: [], workloadsProblem: error.message };
    }
  }
}
