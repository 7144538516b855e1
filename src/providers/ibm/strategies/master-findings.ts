import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import type { IbmSnapshot } from '../snapshot/snapshot.js';
import type { IbmStep } from './stored.js';

/** These OpenShift minors remove APIs, so an administrator has to acknowledge an update to them. */
const NEED_ACKNOWLEDGEMENT = ['4.12', '4.14', '4.16', '4.19', '4.20'];
const ACKNOWLEDGE = 'Move off the removed APIs, then acknowledge that in ConfigMap openshift-config/admin-acks.';

/** A rotation needs the workers reloaded half-way, so it holds back only the master. */
function caRotation({ cluster }: IbmSnapshot): Finding | undefined {
  const status = cluster.caCertRotationStatus?.status ?? '';
  if (!/in progress|awaiting|creat/i.test(status)) return undefined;
  return blocker(
    'CA_ROTATION_IN_PROGRESS',
    `IBM Cloud updates no master while the cluster's CA is being rotated: ${status}`,
    `Finish the rotation first; "ibmcloud ks cluster ca status --cluster ${cluster.id}" shows where it stands.`,
  );
}

function notUpgradeable({ operators, master }: IbmSnapshot): Finding | undefined {
  if (!operators.notUpgradeable || master.state === 'busy') return undefined;
  const { reason = 'no reason given', message = '' } = operators.notUpgradeable;
  return blocker(
    'NOT_UPGRADEABLE',
    `OpenShift reports Upgradeable=False (${reason}), so IBM would cancel a master update. ${message}`.trim(),
    reason === 'AdminAckRequired' ? ACKNOWLEDGE : 'Fix what it names; "oc adm upgrade" shows the condition.',
  );
}

/** Says why IBM would refuse or cancel a master update at this moment. */
export const masterObstacle = (snapshot: IbmSnapshot): Finding | undefined =>
  caRotation(snapshot) ?? notUpgradeable(snapshot);

function ofUpdates(steps: IbmStep[], snapshot: IbmSnapshot): (Finding | undefined)[] {
  const [first, ...later] = steps.filter(({ kind }) => kind === 'control-plane');
  if (!first) return [];
  const refusal = notUpgradeable(snapshot);
  const ahead = later.map(({ to }) => to).filter((minor) => NEED_ACKNOWLEDGEMENT.includes(minor));
  const message = `OpenShift asks for an administrator's acknowledgement before ${listSome(ahead)}, and the upgrade halts there without it.`;
  return [
    caRotation(snapshot),
    // Workers that go before the master can be the very thing that OpenShift is waiting for.
    refusal && first !== steps[0] ? { ...refusal, severity: 'warning' } : refusal,
    ahead.length > 0 ? warning('ADMIN_ACK_AHEAD', message, `${ACKNOWLEDGE} Then retry.`) : undefined,
  ];
}

/** Checks the planned steps against the state of the master and of OpenShift's cluster operators. */
export function reviewMaster(steps: IbmStep[], snapshot: IbmSnapshot): Finding[] {
  if (steps.length === 0) return [];
  const { master, operators } = snapshot;
  const findings = ofUpdates(steps, snapshot).flatMap((finding) => finding ?? []);
  if (master.notice) {
    const hint = "It does not delay the upgrade. Look it up in IBM's troubleshooting pages.";
    findings.push(warning('CONTROL_PLANE_NOTICE', `IBM Cloud says of the master: ${master.notice}`, hint));
  }
  if (operators.problem) {
    const message = `OpenShift's ClusterVersion could not be read: ${operators.problem}`;
    findings.push(warning('CHECK_SKIPPED', message, 'Check it with: oc adm upgrade'));
  }
  return findings;
}
