import type { Step } from '../../port/index.js';
import { resetSettings } from './aks.js';
import { harmOfList } from './guard.js';
import { versionHold } from './holds.js';
import { controlPlaneVersion, type HostedSnapshot, wantedList } from './snapshot.js';
import type { UpdateTarget } from './target.js';
import { hasReached } from './versions.js';
import { CLOUDS } from './wire.js';

export function controlPlaneTarget({ to }: Step, snapshot: HostedSnapshot): UpdateTarget {
  const { cloud, config, upstream, serverVersion, resourceVersion } = snapshot;
  const actual = controlPlaneVersion(snapshot);
  const seen = hasReached(serverVersion ?? '', to);
  const list = wantedList(snapshot);
  // Any write sets the operator to work on the whole config, the list included.
  const harm = list ? harmOfList(list, snapshot) : undefined;
  const reset = resetSettings(snapshot);
  return {
    name: 'the control plane',
    to,
    wanted: config.kubernetesVersion ?? undefined,
    requested: hasReached(config.kubernetesVersion ?? '', to),
    actual,
    arrived: hasReached(actual, to),
    begun: seen || hasReached(actual, to),
    unproved: seen ? undefined : serverVersion ? `Its API still reports ${serverVersion}.` : 'Its API is out of reach.',
    seen,
    proved: [],
    result: actual,
    obstacle:
      harm === undefined
        ? reset && { code: reset.code, message: reset.message, hint: reset.hint }
        : {
            code: 'UNSAFE_NODE_GROUPS',
            message: `The control plane was left alone: in Rancher's config, ${harm}.`,
            hint: `Make the list match ${CLOUDS[cloud].title}, then retry.`,
          },
    disproof: undefined,
    fragile: false,
    hold: versionHold(snapshot),
    isNull: config.kubernetesVersion == null,
    write: { call: 'set-version', version: to, resourceVersion },
    withdrawal: { call: 'set-version', version: upstream?.kubernetesVersion ?? actual, resourceVersion },
  };
}
