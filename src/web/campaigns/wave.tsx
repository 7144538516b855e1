import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { CampaignWave } from '../../contract/campaign.js';
import { itemPath } from '../api/client.js';
import { clusterAddress } from '../fleet/cluster-address.js';
import { type Command, Commands } from '../ui/confirm.js';
import { Card } from '../ui/layout.js';
import { lookOf, Progress, Status } from '../ui/status.js';
import { Terms } from '../ui/terms.js';
import { inViewerZone } from '../ui/time.js';
import { plural, providerName, sentence } from '../ui/words.js';

function rulesOf({ summary, concurrency, soak, tolerate, approval, approvedBy }: CampaignWave): string {
  const approving = approvedBy ? `approved by ${approvedBy.name}` : approval === 'required' && 'needs approval';
  return [
    sentence(summary),
    `${concurrency} at a time`,
    soak !== '0s' && `soaks ${soak}`,
    tolerate > 0 && `tolerates ${plural(tolerate, 'failure')}`,
    approving,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function Wave({
  wave,
  number,
  commands,
}: {
  wave: CampaignWave;
  number: number;
  commands: Command[];
}): ReactNode {
  return (
    <li className={lookOf(wave.status)[0]}>
      <span className="number">{number}</span>
      <Card
        title={wave.name}
        aside={
          <>
            <span className="muted">{rulesOf(wave)}</span>
            <Status status={wave.status} />
            <Commands commands={commands} />
          </>
        }
      >
        <div className="stack tight">
          {wave.approvable && <Terms terms={wave.terms.filter(({ name }) => name !== 'Clusters')} />}
          <ul className="tiles">
            {wave.clusters.map(({ cluster, status, upgrade, progress, tolerated }) => (
              <li key={clusterAddress(cluster)} className={`tile ${lookOf(status)[0]}`}>
                <div className="row spread">
                  {upgrade ? (
                    <Link className="strong" to={itemPath('upgrades', upgrade)}>
                      {cluster.name}
                    </Link>
                  ) : (
                    <strong>{cluster.name}</strong>
                  )}
                  <Status status={status} />
                </div>
                {progress ? (
                  <Progress {...progress} unit="step" status={status} />
                ) : (
                  !upgrade && <small>{providerName(cluster.provider)} · not started</small>
                )}
                {tolerated && <small>Tolerated: {inViewerZone(tolerated.message)}</small>}
              </li>
            ))}
          </ul>
        </div>
        {wave.clusters.length === 0 && <p className="muted">No cluster is in this wave.</p>}
        {wave.leftOut.length > 0 && (
          <details>
            <summary>{plural(wave.leftOut.length, 'cluster')} left out</summary>
            {wave.leftOut.map(({ cluster, reason }) => (
              <p key={clusterAddress(cluster)}>
                <strong>{cluster.name}</strong> {inViewerZone(reason.message)}{' '}
                <span className="muted">{reason.hint}</span>
              </p>
            ))}
          </details>
        )}
      </Card>
    </li>
  );
}
