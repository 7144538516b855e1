import { badGateway, lostAnswer } from '../../../../src/simulator/simulator.js';
import { json } from '../../../../src/simulator/world.js';
import { MINUTE } from '../../../support/calendar.js';
import { check, monitor } from '../../../support/monitoring.js';
import { ORIGIN } from '../../../support/world.js';

const DEADLINE_MS = 10 * MINUTE;
const deadline = `${DEADLINE_MS}ms`;

const HOOK_ANSWERS = {
  go: () => json(200, { verdict: 'go' }),
  wait: () => json(200, { verdict: 'wait' }),
  fail: () => json(200, { verdict: 'fail' }),
  down: badGateway,
  silent() {
    throw lostAnswer();
  },
};

/** Gives the settings of a world that has a hook, a check, both or neither. */
export function pickGuards(dice) {
  const hook = { name: 'smoke', url: `${ORIGIN}/hook`, secret: { env: 'HOOK_SECRET' }, deadline };
  return {
    env: { HOOK_SECRET: 'a-key-for-the-test' },
    config: { hooks: dice.chance(0.6) ? [hook] : [], checks: dice.chance(0.6) ? [check('errors', { deadline })] : [] },
  };
}

/** Plays the user's hook and Prometheus, and keeps its own record of their answers and of each cluster's bad spells. */
export class Troubles {
  /** Each has a `cluster`, a `kind` (`hook`, `check` or `node`), and the times `from` and `to`. */
  spells = [];
  hookCalls = [];

  constructor(world, dice) {
    Object.assign(this, { world, dice });
  }

  /** Stands in front of the providers and whatever faults they have at present. */
  serve() {
    const { world } = this;
    const next = world.sim.fault ?? ((_request, serve) => serve());
    world.sim.fault = (request, serve) => (request.path === '/hook' ? this.answerHook(request) : next(request, serve));
    monitor(world).value = (_name, cluster) => this.current(cluster, 'check')[0]?.value ?? 0;
  }

  of(cluster, kind) {
    return this.spells.filter((spell) => spell.cluster === cluster && spell.kind === kind);
  }

  current(cluster, kind) {
    return this.of(cluster, kind).filter(({ to }) => to > this.world.now);
  }

  /** The hook or the check objects for a while: often for less than its deadline, and often for more. */
  object({ kube }) {
    const { dice, world } = this;
    const { hooks, checks } = world.config;
    const kind = dice.pick([...hooks.map(() => 'hook'), ...checks.map(() => 'check')]);
    const how = { verdict: dice.pick(['wait', 'wait', 'fail', 'down', 'silent']), value: dice.pick([5, NaN]) };
    if (kind) this.begin(kube.name, kind, dice.upTo(3 * DEADLINE_MS), how);
  }

  /** A node stops being Ready: for some minutes, or for longer than a soak will wait. */
  breakNode({ kube, intents }) {
    const node = this.dice.pick([...kube.nodes.values()].filter((one) => kube.takesPods(one)));
    // With spares the judge demands that no zone ever runs short, and cannot tell who made it so.
    if (!node || intents[0].rollout.maxSurge) return;
    const { name } = node.metadata;
    const forMs = this.dice.pick([4, 12, 90]) * MINUTE;
    const spell = this.begin(kube.name, 'node', forMs, { node });
    // A node that was rebuilt in place can fail again, and its earlier spell must not end the later one.
    const isLatest = () => this.spells.findLast((one) => one.node === node) === spell;
    // A node that the provider has begun to rebuild comes back in the provider's time.
    spell.end = () => isLatest() && kube.nodes.get(name) === node && !node.doomed && kube.change(name, { ready: true });
    kube.change(name, { ready: false });
    this.world.sim.timeline.after(forMs, () => spell.to >= this.world.sim.timeline.now && spell.end());
  }

  /** Ends the cluster's spells of this kind, and says whether it has had one that began at least so long ago. */
  mend(cluster, kind, agoMs = 0) {
    for (const spell of this.current(cluster, kind)) Object.assign(spell, { to: this.world.now }).end?.();
    return this.of(cluster, kind).some(({ from }) => from <= this.world.now - agoMs);
  }

  /** Mends what a halt names, and says whether the hook or the check truly gave cause for it by then. */
  explains(cluster, { code, id, at }) {
    const objections = this.hookCalls.filter(({ upgrade, verdict }) => upgrade === id && verdict !== 'go');
    if (code === 'NODE_OUT') return this.mend(cluster, 'node');
    if (code === 'CHECK_FAILED') return this.mend(cluster, 'check', this.world.now - at + DEADLINE_MS);
    if (!code.startsWith('HOOK_')) return false;
    this.mend(cluster, 'hook');
    return objections.some((call) => (code === 'HOOK_FAILED' ? call.verdict === 'fail' : call.at <= at - DEADLINE_MS));
  }

  begin(cluster, kind, forMs, rest = {}) {
    const { now } = this.world;
    this.spells.push({ cluster, kind, from: now, to: now + forMs, ...rest });
    return this.spells.at(-1);
  }

  answerHook({ body }) {
    const { type, data } = JSON.parse(body);
    const verdict = this.current(data.cluster.name, 'hook')[0]?.verdict ?? 'go';
    this.hookCalls.push({ at: this.world.now, type, upgrade: data.upgrade.id, verdict });
    return HOOK_ANSWERS[verdict]();
  }
}
