import type { ReactNode } from 'react';
import type { WindowAnswer } from '../../contract/calendar.js';
import type { Pool } from '../../contract/cluster.js';
import { listSome } from '../../contract/nearest.js';
import { shortId } from '../../contract/short-id.js';
import { useMay } from '../api/me.js';
import { Check, Fault, SelectField, TextField } from '../ui/fields.js';
import { viewerZone } from '../ui/time.js';
import { plural } from '../ui/words.js';
import { bindTo, type FieldsProps } from './binding.js';
import { ChangeChoice } from './change-choice.js';
import { OVERRIDES, toggled } from './form-values.js';
import { offersFor } from './offers.js';

function Pools({ cluster, values, faults, edit, offered }: FieldsProps & { offered: Pool[] }): ReactNode {
  const others = cluster.pools.filter((pool) => !offered.includes(pool)).map(({ name }) => name);
  return (
    <fieldset>
      <legend>Pools</legend>
      <div className="row wide">
        {offered.map(({ name, size }) => (
          <Check
            key={name}
            label={
              <>
                {name} <span className="muted">{plural(size, 'node')}</span>
              </>
            }
            checked={values.pools.includes(name)}
            invalid={faults.pools !== undefined}
            onChange={(on) => edit({ pools: toggled(values.pools, name, on) })}
          />
        ))}
      </div>
      <Fault text={faults.pools} />
      {others.length > 0 && <small>This change is not possible for {listSome(others)}.</small>}
    </fieldset>
  );
}

export function IntentFields(props: FieldsProps & { windows: WindowAnswer[] }): ReactNode {
  const { cluster, windows, values, edit } = props;
  const isAdmin = useMay('admin');
  const bind = bindTo(props);
  const offered = offersFor(cluster, values);
  const current = cluster.upgrade?.id ?? values.supersedes;
  return (
    <>
      <ChangeChoice {...props} />
      {offered.pools && cluster.pools.length > 0 && <Pools {...props} offered={offered.pools} />}
      {offered.spares && (
        <TextField
          label="Spare workers in each zone"
          hint="They are added first, so that no pool runs short. They are billed while they exist, and the plan lists them."
          placeholder="0"
          type="number"
          min={0}
          max={100}
          {...bind('maxSurge')}
        />
      )}
      <div className="pair">
        <SelectField
          label="Window"
          options={[
            ['', 'As soon as the cluster allows'],
            ...windows.map(({ name }): [string, string] => [name, name]),
          ]}
          {...bind('window')}
        />
        <TextField label="Ticket" maxLength={200} {...bind('ticket')} />
      </div>
      <TextField label="Reason" maxLength={2000} {...bind('reason')} />
      {current && (
        <Check
          label={`Abort upgrade ${shortId(current)} between two steps and take its place, rather than wait for it`}
          checked={values.supersedes !== ''}
          onChange={(on) => edit({ supersedes: on ? current : '' })}
        />
      )}
      <details>
        <summary>Timing and pace</summary>
        <div className="pair">
          <TextField label="Not before" hint={viewerZone()} type="datetime-local" {...bind('notBefore')} />
          <TextField label="Not after" hint="Past it no step starts." type="datetime-local" {...bind('notAfter')} />
          <TextField label="Soak after each node" placeholder="0s" {...bind('soak')} />
          <TextField label="Node timeout" placeholder="60m" {...bind('nodeTimeout')} />
          {offered.drains && <TextField label="Drain timeout" placeholder="15m" {...bind('drainTimeout')} />}
          <TextField
            label="Workload timeout"
            hint="With 0s, Drover does not wait for moved pods to be Ready."
            placeholder="10m"
            {...bind('workloadTimeout')}
          />
          {offered.drains && (
            <SelectField
              label="Deployments of one replica"
              options={[
                ['', 'Evict the pod, with downtime'],
                ['surge', 'Start a second pod first'],
              ]}
              {...bind('singletons')}
            />
          )}
          <TextField label="Retries" placeholder="3" type="number" min={0} max={100} {...bind('retries')} />
          {offered.parallel && (
            <TextField
              label="Nodes out of service at once"
              placeholder="1, or a share of the pool such as 10%"
              {...bind('maxUnavailable')}
            />
          )}
          {offered.noDrain && (
            <SelectField
              label="Drain"
              options={[
                ['', 'Evict the pods first'],
                ['none', 'Leave the pods running'],
              ]}
              {...bind('drain')}
            />
          )}
        </div>
        {isAdmin &&
          Object.entries(OVERRIDES).map(([code, label]) => (
            <Check
              key={code}
              label={label}
              checked={values.accept.includes(code)}
              onChange={(on) => edit({ accept: toggled(values.accept, code, on) })}
            />
          ))}
      </details>
    </>
  );
}
