import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { stringify } from 'yaml';
import type { WindowAnswer } from '../../contract/calendar.js';
import type { Cluster } from '../../contract/cluster.js';
import type { Plan } from '../../contract/plan.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { ApiError, itemPath, send } from '../api/client.js';
import { useMay } from '../api/me.js';
import { useTask } from '../api/use-task.js';
import { Card, Empty } from '../ui/layout.js';
import { ErrorNotice } from '../ui/notice.js';
import { type FormValues, initialValues, intentOf, repeatedLabel, toggled } from './form-values.js';
import { IntentFields } from './intent-fields.js';
import { isBlocked, PlanView } from './plan-view.js';

function IntentYaml({ yaml }: { yaml: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  const task = useTask();
  // Browsers have a clipboard only for https and loopback.
  const copy = isSecureContext && (
    <button onClick={() => task.run(() => navigator.clipboard.writeText(yaml).then(() => setCopied(yaml)))}>
      {copied === yaml ? 'Copied' : 'Copy'}
    </button>
  );
  return (
    <Card title="The same as YAML" aside={copy}>
      <div className="stack tight">
        <pre>{yaml}</pre>
        <ErrorNotice error={task.error} />
        <p className="muted small">
          Keep it in Git, and submit it with <code>drover apply -f upgrade.yaml</code>.
        </p>
      </div>
    </Card>
  );
}

interface IntentFormProps {
  cluster: Cluster;
  address: string;
  windows: WindowAnswer[];
}

/** An intent can be submitted only while its own plan is on the screen. */
export function IntentForm({ cluster, address, windows }: IntentFormProps): ReactNode {
  const [values, setValues] = useState(() => initialValues(cluster));
  const [planned, setPlanned] = useState<{ of: string; plan: Plan }>();
  const planning = useTask();
  const submitting = useTask();
  const mayOperate = useMay('operator');
  const navigate = useNavigate();
  const intent = intentOf(values, cluster, address);
  const twice = repeatedLabel(values);
  const fault = twice === undefined ? undefined : new ApiError(422, `The label "${twice}" is given twice. Remove one.`);
  const plan = !fault && planned?.of === JSON.stringify(intent) ? planned.plan : undefined;

  function makePlan(from: FormValues): void {
    if (fault) return;
    const body = intentOf(from, cluster, address);
    planning.run(async () => {
      setPlanned(undefined);
      setPlanned({ of: JSON.stringify(body), plan: await send<Plan>('POST', '/plans', body) });
    });
  }

  function accept(code: string, on: boolean): void {
    const next = { ...values, accept: toggled(values.accept, code, on) };
    setValues(next);
    makePlan(next);
  }

  const submit = (): void =>
    submitting.run(async () => navigate(itemPath('upgrades', (await send<Upgrade>('POST', '/upgrades', intent)).id)));

  return (
    <div className="columns">
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          makePlan(values);
        }}
      >
        <IntentFields
          cluster={cluster}
          windows={windows}
          values={values}
          edit={(change) => setValues({ ...values, ...change })}
        />
        <div className="row">
          <button className={plan ? undefined : 'primary'} aria-busy={planning.busy}>
            Show the plan
          </button>
          <span className="muted small">Planning changes nothing.</span>
        </div>
      </form>
      <Card title="Plan">
        <div className="stack" aria-live="polite">
          <ErrorNotice error={fault ?? planning.error} />
          {plan && <PlanView plan={plan} accepted={values.accept} onAccept={accept} />}
          {!plan && !fault && !planning.error && (
            <Empty title={planning.busy ? 'Reading the cluster…' : planned ? 'The form has changed' : 'No plan yet'}>
              The plan shows each step, the risks and a forecast before anything is submitted.
            </Empty>
          )}
          {plan && <ErrorNotice error={submitting.error} />}
        </div>
        {plan && (
          <footer>
            <span className="muted">
              {isBlocked(plan)
                ? 'A blocked plan cannot be submitted.'
                : mayOperate
                  ? `Submitting starts this on ${cluster.name}.`
                  : 'A viewer can plan, but not submit.'}
            </span>
            {mayOperate && (
              <button className="primary" disabled={isBlocked(plan)} aria-busy={submitting.busy} onClick={submit}>
                Submit the upgrade
              </button>
            )}
          </footer>
        )}
      </Card>
      {!fault && <IntentYaml yaml={stringify({ kind: 'Upgrade', ...intent })} />}
    </div>
  );
}
