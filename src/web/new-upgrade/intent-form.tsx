import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useNavigate } from 'react-router';
import { stringify } from 'yaml';
import type { WindowAnswer } from '../../contract/calendar.js';
import type { Cluster } from '../../contract/cluster.js';
import type { Plan } from '../../contract/plan.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { asApiError, itemPath, send } from '../api/client.js';
import { useMay } from '../api/me.js';
import { useTask } from '../api/use-task.js';
import { Card, Empty } from '../ui/layout.js';
import { ErrorNotice } from '../ui/notice.js';
import { useDraft } from './draft.js';
import { faultsOf, isAtFields, type Refusal } from './faults.js';
import { edited, type FormValues, initialValues, intentOf, repeatedLabel, toggled } from './form-values.js';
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
  const [values, setValues] = useDraft(initialValues(cluster));
  const [planned, setPlanned] = useState<{ of: FormValues; plan: Plan }>();
  const [refusal, setRefusal] = useState<Refusal>();
  const [planning, setPlanning] = useState<'form' | 'acceptance'>();
  const [announced, announce] = useState(0);
  const asked = useRef<FormValues>(undefined);
  const form = useRef<HTMLFormElement>(null);
  const outcome = useRef<HTMLDivElement>(null);
  const submitting = useTask();
  const mayOperate = useMay('operator');
  const navigate = useNavigate();
  const intent = intentOf(values, cluster, address);
  const isSound = repeatedLabel(values) === undefined;
  const isCurrent = planned?.of === values;
  // The last plan stays while an acceptance is weighed, so that its checkbox keeps the focus.
  const plan = isCurrent || planning === 'acceptance' ? planned?.plan : undefined;
  const error = refusal?.of === values && !isAtFields(refusal) ? refusal.error : undefined;

  // An answer may lie outside the view, so the focus goes to the first faulty field, or else to the plan.
  useEffect(() => {
    if (announced === 0) return;
    const field = form.current?.querySelector<HTMLElement>('[aria-invalid=true]');
    field?.closest('details')?.setAttribute('open', '');
    const target = field ?? outcome.current?.querySelector<HTMLElement>('.refused') ?? outcome.current;
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: target === outcome.current ? 'nearest' : 'center' });
  }, [announced]);

  function refuse(of: FormValues, thrown: unknown): void {
    setRefusal({ of, error: asApiError(thrown) });
    announce((count) => count + 1);
  }

  /** Only the answer to the last question counts. */
  async function makePlan(of: FormValues, cause: 'form' | 'acceptance'): Promise<void> {
    asked.current = of;
    setPlanning(cause);
    setRefusal(undefined);
    if (cause === 'form') setPlanned(undefined);
    try {
      const answer = await send<Plan>('POST', '/plans', intentOf(of, cluster, address));
      if (asked.current !== of) return;
      setPlanned({ of, plan: answer });
      if (cause === 'form') announce((count) => count + 1);
    } catch (thrown) {
      if (asked.current !== of) return;
      refuse(of, thrown);
    }
    setPlanning(undefined);
  }

  function edit(change: Partial<FormValues>): void {
    asked.current = undefined;
    setPlanning(undefined);
    setValues(edited(values, change));
  }

  function accept(code: string, on: boolean): void {
    const next = { ...values, accept: toggled(values.accept, code, on) };
    setValues(next);
    void makePlan(next, 'acceptance');
  }

  const submit = (): void =>
    submitting.run(() =>
      send<Upgrade>('POST', '/upgrades', intent).then(
        ({ id }) => navigate(itemPath('upgrades', id)),
        (thrown: unknown) => refuse(values, thrown),
      ),
    );

  return (
    <div className="columns">
      <form
        ref={form}
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (isSound) void makePlan(values, 'form');
          else announce((count) => count + 1);
        }}
      >
        <IntentFields
          cluster={cluster}
          windows={windows}
          values={values}
          faults={faultsOf(values, refusal)}
          edit={edit}
        />
        <div className="row">
          <button className={plan ? undefined : 'primary'} aria-busy={planning === 'form'}>
            Show the plan
          </button>
          <span className="muted small">Planning changes nothing.</span>
        </div>
      </form>
      <Card title="Plan">
        <div ref={outcome} className="stack outcome" tabIndex={-1} aria-live="polite">
          {plan && <PlanView plan={plan} accepted={values.accept} onAccept={accept} />}
          {!plan && !error && (
            <Empty title={planning ? 'Reading the cluster…' : planned ? 'The form has changed' : 'No plan yet'}>
              The plan shows each step, the risks and a forecast before anything is submitted.
            </Empty>
          )}
          {error && (
            <div className="stack refused" tabIndex={-1}>
              <ErrorNotice error={error} />
            </div>
          )}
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
              <button
                className="primary"
                disabled={isBlocked(plan) || !isCurrent}
                aria-busy={submitting.busy}
                onClick={submit}
              >
                Submit the upgrade
              </button>
            )}
          </footer>
        )}
      </Card>
      {isSound && <IntentYaml yaml={stringify({ kind: 'Upgrade', ...intent })} />}
    </div>
  );
}
