import type { ReactNode } from 'react';
import { shortAge } from '../../contract/duration.js';
import { Check, Fault, SelectField, TextField } from '../ui/fields.js';
import { bindTo, type FieldsProps } from './binding.js';
import { toggled } from './form-values.js';
import { nodesFor } from './offers.js';

export function RecycleFields(props: FieldsProps): ReactNode {
  const { cluster, values, faults, edit } = props;
  const bind = bindTo(props);
  const nodes = nodesFor(cluster, values);
  const oldest = nodes[0]?.ageSeconds;
  const byName = values.recycleBy === 'name';
  return (
    <>
      <div className="pair">
        <SelectField
          label="Which nodes"
          options={[
            ['', 'Those past an age'],
            ['name', 'Those that I choose'],
          ]}
          {...bind('recycleBy')}
        />
        {!byName && (
          <TextField
            label="Older than"
            hint={oldest === undefined ? 'No node’s age is known.' : `The oldest is ${shortAge(oldest)} old.`}
            placeholder="30d"
            {...bind('olderThan')}
          />
        )}
      </div>
      {byName && (
        <fieldset>
          <legend>Nodes</legend>
          <div className="node-choices">
            {nodes.map(({ id, name, pool, ageSeconds }) => (
              <Check
                key={id}
                label={
                  <>
                    {name}
                    <small>
                      {pool} · {ageSeconds === undefined ? 'age not known' : `${shortAge(ageSeconds)} old`}
                    </small>
                  </>
                }
                checked={values.nodes.includes(name)}
                invalid={faults.nodes !== undefined}
                onChange={(on) => edit({ nodes: toggled(values.nodes, name, on) })}
              />
            ))}
          </div>
          <Fault text={faults.nodes} />
        </fieldset>
      )}
    </>
  );
}
