import type { ReactNode } from 'react';
import type { WindowAnswer } from '../../contract/calendar.js';
import type { Cluster } from '../../contract/cluster.js';
import { shortId } from '../../contract/short-id.js';
import { useMay } from '../api/me.js';
import { Check, SelectField, TextField } from '../ui/fields.js';
import { viewerZone } from '../ui/time.js';
import { plural } from '../ui/words.js';
import { ChangeFields, ChangeKinds } from './change-fields.js';
import { type Bind, type FormValues, settingsFor, toggled } from './form-values.js';

const OVERRIDES = { OUTSIDE_WINDOW: 'Start outside the windows', FROZEN: 'Start despite the freezes that exist now' };

interface IntentFieldsProps {
  cluster: Cluster;
  windows: WindowAnswer[];
  values: FormValues;
  edit: (change: Partial<FormValues>) => void;
}

export function IntentFields({ cluster, windows, values, edit }: IntentFieldsProps): ReactNode {
  const isAdmin = useMay('admin');
  const bind: Bind = (name) => ({ value: values[name], onChange: (value) => edit({ [name]: value }) });
  const offered = settingsFor(cluster, values);
  const current = cluster.upgrade?.id ?? values.supersedes;
  return (
    <>
      <ChangeKinds offered={cluster.changes} value={values.type} onChange={(type) => edit({ type, accept: [] })} />
      <ChangeFields key={values.type} type={values.type} cluster={cluster} bind={bind} />
      {offered.pools && cluster.pools.length > 0 && (
        <fieldset>
          <legend>Pools</legend>
          <div className="row wide">
            {cluster.pools.map(({ name, size }) => (
              <Check
                key={name}
                label={
                  <>
                    {name} <span className="muted">{plural(size, 'node')}</span>
                  </>
                }
                checked={values.pools.includes(name)}
                onChange={(on) => edit({ pools: toggled(values.pools, name, on) })}
              />
            ))}
          </div>
        </fieldset>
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
            hint="0s neither waits nor paces."
            placeholder="10m"
            {...bind('workloadTimeout')}
          />
          {offered.drains && (
            <SelectField
              label="Deployments of one replica"
              options={[
                ['', 'Evict the pod, with a gap'],
                ['surge', 'Start a second pod first'],
              ]}
              {...bind('singletons')}
            />
          )}
          <TextField label="Retries" placeholder="3" type="number" min={0} max={100} {...bind('retries')} />
          {offered.parallel && (
            <TextField
              label="Nodes out at once"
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
