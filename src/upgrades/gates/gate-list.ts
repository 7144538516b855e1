import type { ClusterRef } from '../../contract/cluster.js';
import type { Reading } from '../domain/checks.js';
import { afterGate } from './after.gate.js';
import { approvalGate } from './approval.gate.js';
import { clusterLockGate } from './cluster-lock.gate.js';
import { controlPlaneGate } from './control-plane.gate.js';
import { doNotDisruptGate } from './do-not-disrupt.gate.js';
import { type Gate, GATE_ORDER, type Moment } from './gate.js';
import { kubernetesApiGate } from './kubernetes-api.gate.js';
import { localVolumesGate } from './local-volumes.gate.js';
import { nodesOutGate } from './nodes-out.gate.js';
import { notAfterGate } from './not-after.gate.js';
import { notBeforeGate } from './not-before.gate.js';
import { pauseGate } from './pause.gate.js';
import { workloadsGate } from './workloads.gate.js';

/** The gates of a process. It starts with those that need no service, and each module adds its own. */
export class GateList {
  private readonly gates = [
    pauseGate,
    notAfterGate,
    notBeforeGate,
    afterGate,
    approvalGate,
    clusterLockGate,
    controlPlaneGate,
    kubernetesApiGate,
    nodesOutGate,
    localVolumesGate,
    doNotDisruptGate,
    workloadsGate,
  ];

  add(gate: Gate): void {
    this.gates.push(gate);
  }

  async readings(cluster: ClusterRef): Promise<Reading[]> {
    return (await Promise.all(this.gates.flatMap((gate) => gate.readings?.(cluster) ?? []))).flat();
  }

  at(moment: Moment): Gate[] {
    return this.gates
      .filter(({ at }) => at.includes(moment))
      .sort((a, b) => GATE_ORDER.indexOf(a.name) - GATE_ORDER.indexOf(b.name));
  }
}
