import type { ReactNode } from 'react';
import type { Risk } from '../../contract/intent.js';
import type { Plan } from '../../contract/plan.js';
import { unknownsIn } from '../../contract/unknown.js';
import { Check } from '../ui/fields.js';
import { Facts } from '../ui/layout.js';
import { FindingNotice, Notice } from '../ui/notice.js';
import { SourceChanges } from '../ui/source-changes.js';
import { formatSpan, When } from '../ui/time.js';
import { plural, sentence } from '../ui/words.js';

/** These say what a person takes on by accepting each risk. */
const RISKS: Record<string, string> = {
  CANNOT_DRAIN: 'Go on without draining the nodes',
  UNMANAGED_PODS: 'Evict pods that nothing will bring back',
  LOCAL_VOLUMES_LOST: 'Destroy the data in local volumes',
  SINGLE_NODE_POOL: 'Leave the pool without a node for a while',
  CANNOT_SURGE: 'Roll the pool without spare workers',
  STORAGE_NEEDS_HOOK: 'Go on without a storage hook',
  UNKNOWN_KUBELET_FLAG: 'Set a flag that Drover does not know',
  STALE_KUBELET_CHECKPOINT: "Delete the kubelet's checkpoint file on each node yourself",
  SPLITS_SHARED_CONFIG: 'Clone the shared machine config',
  SERVERS_FIRST: 'Restart the servers while another node is out',
  UNMANAGED_NODE_GROUPS: 'Take over the list of node groups for a while',
} satisfies Record<Exclude<Risk, 'OUTSIDE_WINDOW' | 'FROZEN'>, string>;

interface PlanViewProps {
  plan: Plan;
  accepted: string[];
  onAccept: (code: string, on: boolean) => void;
}

export const isBlocked = ({ findings }: Plan): boolean => findings.some(({ severity }) => severity === 'blocker');

export function PlanView({ plan, accepted, onAccept }: PlanViewProps): ReactNode {
  const { steps, findings, estimate, sourceChanges, checks = [] } = plan;
  return (
    <>
      {steps.length === 0 && !isBlocked(plan) && unknownsIn(findings).length === 0 && (
        <Notice tone="good" icon="check" title="The cluster already matches.">
          The upgrade would succeed without changing anything.
        </Notice>
      )}
      {steps.length > 0 && (
        <Facts
          facts={{
            Work: `${plural(steps.length, 'step')}, about ${formatSpan(estimate.seconds * 1000)}`,
            Starts: estimate.start ? <When at={estimate.start} /> : 'Not known',
            Ends: estimate.end ? <When at={estimate.end} /> : 'Not known',
            Needs: estimate.windows && plural(estimate.windows, 'opening'),
          }}
        />
      )}
      {checks
        .filter(({ passes }) => passes)
        .map(({ name, message }) => (
          <p key={name} className="muted">
            {message}
          </p>
        ))}
      {findings.map((finding, index) => (
        <FindingNotice key={index} finding={finding}>
          {RISKS[finding.code] && (finding.severity === 'blocker' || accepted.includes(finding.code)) && (
            <Check
              label={`Accept the risk: ${RISKS[finding.code]}`}
              checked={accepted.includes(finding.code)}
              onChange={(on) => onAccept(finding.code, on)}
            />
          )}
        </FindingNotice>
      ))}
      {steps.length > 0 && (
        <ol className="steps" aria-label="Steps" tabIndex={0}>
          {steps.map(({ kind, name, action, pool, zone, from, to }, index) => (
            <li key={index}>
              <div>
                {kind === 'group' ? `Node group ${name}` : name}
                <small>
                  {[sentence(action), kind !== 'group' && pool, zone, `${from} → ${to}`].filter(Boolean).join(' · ')}
                </small>
              </div>
            </li>
          ))}
        </ol>
      )}
      {sourceChanges.length > 0 && (
        <details>
          <summary>To change in your Terraform</summary>
          <SourceChanges changes={sourceChanges} />
        </details>
      )}
    </>
  );
}
