import type { ReactNode } from 'react';
import type { Part } from '../../contract/changes.js';
import type { Cluster } from '../../contract/cluster.js';
import { minorOf } from '../../contract/versions.js';
import { LinesField, SelectField, TextField } from '../ui/fields.js';
import { bindTo, type FieldsProps } from './binding.js';
import { offersFor } from './offers.js';
import { RecycleFields } from './recycle-fields.js';

const SCOPES = { '': 'Control plane and nodes', 'control-plane': 'Control plane only' };

/** Leaves out those that the cluster is already past. */
const relativeVersions = ({ minorsBehind }: Cluster): string[] =>
  Array.from({ length: Math.min(minorsBehind ?? 0, 9) + 1 }, (_, below) => (below ? `latest-${below}` : 'latest'));

export function ChangeFields({ type, ...props }: FieldsProps & { type: Part['type'] }): ReactNode {
  const { cluster, values } = props;
  const [offered, bind] = [offersFor(cluster, values), bindTo(props)];
  switch (type) {
    case 'kubernetes-version': {
      // The cluster's current minor stays on offer, for nodes that lag behind the control plane.
      const { version, availableVersions } = cluster;
      const listed = availableVersions.some((one) => minorOf(one) === minorOf(version));
      const versions = listed ? availableVersions : [minorOf(version), ...availableVersions];
      return (
        <div className="pair">
          {availableVersions.length > 0 ? (
            <SelectField
              label="To version"
              hint={`It runs ${version}. “latest” is its provider’s newest minor.`}
              options={[...versions, ...relativeVersions(cluster)].map((one) => [one, one])}
              {...bind('version')}
            />
          ) : (
            <TextField
              label="To version"
              hint={`It runs ${version}. Type a newer one, or “latest” or “latest-1”.`}
              required
              {...bind('version')}
            />
          )}
          {offered.scopes.length > 0 && (
            <SelectField
              label="Scope"
              hint={offered.scopes.includes('') ? undefined : 'None of its pools takes a version from Drover.'}
              options={offered.scopes.map((scope) => [scope, SCOPES[scope]])}
              {...bind('scope')}
              value={offered.scope}
            />
          )}
        </div>
      );
    }
    case 'patch':
      return (
        <TextField
          label="At least (optional)"
          hint="Refuses unless the provider can deliver this patch or a newer one."
          {...bind('atLeast')}
        />
      );
    case 'image': {
      const images = [...new Set([...cluster.pools, ...cluster.nodes].flatMap(({ image }) => image ?? []))].slice(0, 3);
      const hint = `Exactly as the provider names it.${images.length > 0 ? ` In use: ${images.join(', ')}` : ''}`;
      return (
        <>
          {offered.image && (
            <TextField label="Image" hint={hint} required={!offered.launchTemplate} {...bind('image')} />
          )}
          {offered.launchTemplate && (
            <TextField
              label={offered.image ? 'Or a launch template version' : 'Launch template version'}
              required={!offered.image}
              hint="For node groups on a launch template of your own."
              type="number"
              min={1}
              {...bind('launchTemplateVersion')}
            />
          )}
        </>
      );
    }
    case 'kubelet-args':
      return (
        <div className="pair">
          <LinesField
            label="Flags to set"
            hint="One name=value a line."
            placeholder="max-pods=200"
            {...bind('setFlags')}
          />
          <LinesField
            label="Flags to remove"
            hint="One name a line."
            placeholder="image-gc-high-threshold"
            {...bind('removeFlags')}
          />
          <LinesField
            label="Only machines labelled"
            hint="Optional. One key=value a line."
            placeholder="tier=batch"
            {...bind('machineSelector')}
          />
        </div>
      );
    case 'node-metadata':
      return (
        <div className="pair">
          <LinesField
            label="Labels to set"
            hint="One key=value a line."
            placeholder="tier=batch"
            {...bind('setLabels')}
          />
          <LinesField label="Labels to remove" hint="One key a line." placeholder="tier" {...bind('removeLabels')} />
          <LinesField
            label="Taints to set"
            hint="One key=value:Effect a line."
            placeholder="gpu=true:NoSchedule"
            {...bind('setTaints')}
          />
          <LinesField
            label="Taints to remove"
            hint="One key:Effect a line."
            placeholder="gpu:NoSchedule"
            {...bind('removeTaints')}
          />
        </div>
      );
    case 'recycle':
      return <RecycleFields {...props} />;
  }
}
