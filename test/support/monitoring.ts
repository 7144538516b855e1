import { TransportError } from '../../src/platform/transport.js';
import { ORIGIN } from './world.js';

const json = (body) => ({ status: 200, headers: {}, body: JSON.stringify(body) });

/** A check whose query is its own name, and which passes up to 1. */
export const check = (name, rest = {}) => ({
  name,
  prometheus: { url: `${ORIGIN}/prometheus`, query: `${name}{cluster="\${cluster}"}`, max: 1 },
  ...rest,
});

export const SILENCE = {
  alertmanager: { url: `${ORIGIN}/alertmanager` },
  matchers: ['cluster="${cluster}"', 'node="${node}"'],
};

/** Stands in for Prometheus and Alertmanager on a world's clock. `value` answers queries, and `silences` keeps all that were made. */
export function monitor(world) {
  const monitoring = { value: (_name, _cluster) => 0, silences: [], isDown: false };
  monitoring.active = () => monitoring.silences.filter(({ endsAt }) => Date.parse(endsAt) > world.now);
  const serveSilences = ({ method, path, body }) => {
    if (monitoring.isDown) throw new TransportError('the connection was refused', false);
    const active = monitoring.active();
    if (method === 'GET')
      return json(
        monitoring.silences.map((one) => ({ ...one, status: { state: active.includes(one) ? 'active' : 'expired' } })),
      );
    const given =
      method === 'POST'
        ? JSON.parse(body)
        : { id: path.split('/').at(-1), endsAt: new Date(world.now).toISOString(), ended: true };
    const known = active.find(({ id }) => id === given.id);
    if (known) Object.assign(known, given);
    else
      monitoring.silences.push({
        ...given,
        id: `s${monitoring.silences.length}`,
        node: given.matchers.find(({ name }) => name === 'node').value,
        writesBefore: world.record.writes.length,
      });
    return json({});
  };
  const next = world.sim.fault;
  world.sim.fault = (request, serve) => {
    if (request.path.startsWith('/alertmanager/')) return serveSilences(request);
    if (!request.path.startsWith('/prometheus/')) return next ? next(request, serve) : serve();
    const [, name, cluster] = /^(\w+)\{cluster="(.*)"\}$/.exec(request.query.get('query'));
    return json({
      status: 'success',
      data: { resultType: 'scalar', result: [0, String(monitoring.value(name, cluster))] },
    });
  };
  return monitoring;
}
