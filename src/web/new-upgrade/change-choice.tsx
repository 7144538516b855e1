import type { ReactNode } from 'react';
import type { Change } from '../../contract/changes.js';
import { Check, Fault } from '../ui/fields.js';
import type { FieldsProps } from './binding.js';
import { ChangeFields } from './change-fields.js';
import { toggled } from './form-values.js';
import { changesFor, typesOf } from './offers.js';

const KINDS: Record<Change['type'], [name: string, meaning: string]> = {
  'kubernetes-version': ['Version', 'The control plane, then the nodes'],
  patch: ['Newest patch', 'Each node, within its own minor'],
  image: ['Node image', 'A template, an AMI or an OS'],
  'kubelet-args': ['Kubelet flags', 'Set or remove flags'],
  'node-metadata': ['Labels and taints', 'On the pool and its nodes'],
  recycle: ['Recycle', 'Build old or chosen nodes anew'],
  combined: ['Several at once', 'Two or more of these, in one roll'],
};

function Parts(props: FieldsProps): ReactNode {
  const { cluster, values, faults, edit } = props;
  return (
    <>
      <fieldset>
        <legend>Changes to combine</legend>
        <div className="row wide">
          {changesFor(cluster).map((type) => (
            <Check
              key={type}
              label={KINDS[type][0]}
              checked={values.parts.includes(type)}
              invalid={faults.parts !== undefined}
              onChange={(on) => edit({ parts: toggled(values.parts, type, on) })}
            />
          ))}
        </div>
        <Fault text={faults.parts} />
      </fieldset>
      {typesOf(values).map((type) => (
        <div key={type} className="part stack tight">
          <h3>{KINDS[type][0]}</h3>
          <ChangeFields type={type} {...props} />
        </div>
      ))}
    </>
  );
}

/** Offers the kinds of change that the cluster can take, and shows the fields of the chosen one. */
export function ChangeChoice(props: FieldsProps): ReactNode {
  const { cluster, values, edit } = props;
  const single = changesFor(cluster);
  const offered: Change['type'][] = single.length > 1 ? [...single, 'combined'] : single;
  return (
    <>
      <fieldset>
        <legend>Change</legend>
        <div className="choices">
          {offered.map((type) => (
            <label key={type}>
              <input type="radio" name="change" checked={type === values.type} onChange={() => edit({ type })} />
              <span>
                <strong>{KINDS[type][0]}</strong>
                <small>{KINDS[type][1]}</small>
              </span>
            </label>
          ))}
        </div>
      </fieldset>
      {values.type === 'combined' ? (
        <Parts {...props} />
      ) : (
        <ChangeFields key={values.type} type={values.type} {...props} />
      )}
    </>
  );
}
