import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { WindowAnswer } from '../../contract/calendar.js';
import type { Cluster } from '../../contract/cluster.js';
import { get, getAll, itemPath } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { shortestAddresses } from '../fleet/cluster-address.js';
import { SelectField } from '../ui/fields.js';
import { Empty, Facts, Heading } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { providerName } from '../ui/words.js';
import { IntentForm } from './intent-form.js';

const readChoices = (address: string): Promise<[Cluster, WindowAnswer[]]> =>
  Promise.all([get<Cluster>(itemPath('clusters', address)), getAll<WindowAnswer>('/windows')]);

function ChosenCluster({ address }: { address: string }): ReactNode {
  const live = useLive(address, () => readChoices(address), 60_000);
  return (
    <Loaded live={live}>
      {([cluster, windows]) =>
        cluster.changes.length > 0 ? (
          <IntentForm cluster={cluster} address={address} windows={windows} />
        ) : (
          <Notice tone="warn" title={`Drover has no change to offer for ${cluster.name}.`}>
            {cluster.reading.problem ?? 'It can show this kind of cluster, but not upgrade it.'}
          </Notice>
        )
      }
    </Loaded>
  );
}

function Picker({
  clusters,
  address,
  onChange,
}: {
  clusters: Cluster[];
  address: string;
  onChange: (address: string) => void;
}): ReactNode {
  const addressOf = shortestAddresses(clusters);
  const chosen = clusters.find((cluster) => addressOf(cluster) === address);
  const options = clusters.map((cluster): [string, string] => [
    addressOf(cluster),
    addressOf(cluster) === cluster.name ? cluster.name : `${cluster.name} (${cluster.connection}, ${cluster.id})`,
  ]);
  return (
    <div className="card picker">
      <SelectField
        label="Cluster"
        value={address}
        onChange={onChange}
        options={chosen ? options : [[address, address || 'Choose a cluster'], ...options]}
      />
      {chosen && (
        <Facts
          facts={{
            Provider: `${providerName(chosen.provider)} on ${chosen.connection}`,
            Version: chosen.version,
            Nodes: chosen.nodeCount,
            State: chosen.state,
          }}
        />
      )}
    </div>
  );
}

export function NewUpgradeScreen(): ReactNode {
  const [params, setParams] = useSearchParams();
  const address = params.get('cluster') ?? '';
  const fleet = useLive('clusters', () => getAll<Cluster>('/clusters'), 120_000);
  return (
    <>
      <Heading title="New upgrade" about="Say what the cluster should run. Drover works out the steps." />
      <Loaded live={fleet}>
        {(clusters) => (
          <Picker
            clusters={clusters}
            address={address}
            onChange={(cluster) => setParams({ cluster }, { replace: true })}
          />
        )}
      </Loaded>
      {address && <ChosenCluster key={address} address={address} />}
      {!address && fleet.data && (
        <Empty title={fleet.data.length > 0 ? 'Choose a cluster' : 'No clusters yet'}>
          The form offers only the changes that a cluster can take.
        </Empty>
      )}
    </>
  );
}
