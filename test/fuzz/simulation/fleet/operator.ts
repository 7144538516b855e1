import assert from 'node:assert/strict';
import { MINUTE } from '../../../support/calendar.js';
import { ADMIN } from '../../../support/world.js';
import { momentsOf } from '../judge.js';
import { attend, countRetry, freezeSwitch, stir, unlessRefused, upgradesOf } from '../people.js';
import { mendPods } from '../workloads.js';

const UNREADABLE = /cannot be read|does not answer|out of reach/;

/** The person who looks after a fleet's campaigns. What they did is kept for the judge. */
export class Operator {
  /** Each has the `campaign`, the command's `name`, its time, and the `wave` that it approved or the `clusters` that it skipped. */
  commands = [];
  acknowledged = [];
  retries = new Map();
  faultsEndedAt = Infinity;

  constructor({ world, dice, subjects, troubles, shared }) {
    Object.assign(this, { world, dice, subjects, troubles, shared });
    this.freezes = freezeSwitch(world);
    this.ignoresTolerated = dice.chance(0.5);
  }

  subjectOf({ name }) {
    return this.subjects.find(({ kube }) => kube.name === name);
  }

  async steer({ state }, name, { wave, clusters } = {}) {
    await this.world.core.campaigns.command(state.name, { name, wave }, ADMIN);
    const current = state.waves.find(({ phase }) => phase !== 'done')?.name;
    this.commands.push({ campaign: state.name, name, at: this.world.now, wave: wave ?? current, clusters });
  }

  /** Does something at random, or has something go wrong. It is mostly aimed at the wave whose turn it is. */
  async stir() {
    const { world, dice, troubles } = this;
    const [campaign] = await world.store.find({ kind: 'campaign', ended: false });
    const wave = campaign?.state.waves.find(({ phase }) => phase !== 'done');
    const member = dice.pick(wave?.members ?? []);
    const subject = member && dice.chance(0.85) ? this.subjectOf(member.cluster) : dice.pick(this.subjects);
    const submit = async (extra) => {
      const intent = { cluster: subject.kube.name, ...this.shared, ...dice.pick(subject.intents), ...extra };
      this.acknowledged.push(await world.submit(intent));
    };
    // A process that stalled after passing the gates has started its node by then, as far as anybody can know.
    const isCalm = world.stalled.length === 0;
    // A node that fails while a provider works on its cluster is the race that the first promise excepts.
    const isIdle = wave?.phase === 'soaking' && (await upgradesOf(world, subject, { ended: false })).length === 0;
    const meddle = () => stir(world, subject, dice, submit, this.freezes);
    const object = () => isCalm && troubles.object(subject);
    const moves = [
      meddle,
      meddle,
      object,
      object,
      object,
      () => isCalm && isIdle && troubles.breakNode(subject),
      () => isCalm && isIdle && troubles.breakNode(subject),
      () =>
        isCalm && campaign && this.steer(campaign, dice.pick(['pause', 'pause', 'pause', 'resume', 'retry', 'abort'])),
      () => campaign && this.steer(campaign, 'approve', { wave: dice.pick(campaign.state.waves).name }),
    ];
    await unlessRefused(Promise.resolve(dice.pick(moves)()));
  }

  /** Does what each campaign and upgrade waits for, and says whether any is still open. */
  async attend() {
    const { world } = this;
    const campaigns = await world.store.find({ kind: 'campaign', ended: false });
    for (const campaign of campaigns) await this.attendCampaign(campaign);
    const members = campaigns.flatMap(({ state }) =>
      state.abortedBy ? [] : state.waves.flatMap((wave) => wave.members),
    );
    const upgrades = await world.store.find({ kind: 'upgrade', ended: false });
    for (const upgrade of upgrades) {
      const isTolerated = members.some((member) => member.upgrade === upgrade.id && member.tolerated);
      if (!(isTolerated && this.ignoresTolerated && upgrade.status === 'halted')) await this.attendUpgrade(upgrade);
    }
    return campaigns.length + upgrades.length > 0;
  }

  async haltedAt(id, type) {
    return momentsOf(await this.world.store.events(id), type).at(-1);
  }

  async attendUpgrade(upgrade) {
    const subject = this.subjectOf(upgrade.state.cluster);
    // A halt can stand unattended while a later upgrade replaces the node that it names.
    const wasReplaced = ({ code, at }) => {
      const { culprits } = upgrade.state.halt;
      const isGone = ({ name }) =>
        this.world.record.disruptions.some((one) => one.node === name && one.wasDown && one.at > at);
      return code === 'NODE_OUT' && culprits.length > 0 && culprits.every(isGone);
    };
    const mend = async (code, id) => {
      const halt = { code, id, at: await this.haltedAt(id, 'UpgradeHalted') };
      // A halt can have two causes at once, and each has to be mended.
      const causes = [wasReplaced(halt), this.troubles.explains(subject.kube.name, halt), await subject.mend?.(code)];
      return causes.some(Boolean);
    };
    await attend(this.world, { ...subject, mend }, upgrade, this.retries);
  }

  async attendCampaign(campaign) {
    const { id, state } = campaign;
    const { actions, waitingOn } = await this.world.core.campaigns.get(state.name, ADMIN);
    const offers = (name) => actions.some((action) => action.name === name);
    if (offers('resume')) return this.steer(campaign, 'resume');
    if (offers('approve') && waitingOn?.reason === 'APPROVAL') return this.steer(campaign, 'approve');
    if (!offers('skip')) {
      const { code = 'UPGRADE_HALTED', message } = state.halt?.problem ?? {};
      return assert(code.startsWith('UPGRADE_'), `A campaign halted for no true reason: ${code}: ${message}`);
    }
    const { problem, culprits } = state.halt;
    const members = state.waves.flatMap((wave) => wave.members).filter(({ key }) => culprits.includes(key));
    const at = await this.haltedAt(id, 'CampaignHalted');
    // A reading takes many requests, so a high rate of faults can spoil every reading for an hour.
    const wasUnreadable = UNREADABLE.test(problem.message) && at <= this.faultsEndedAt + MINUTE;
    for (const { cluster } of members)
      assert(
        (await this.mendCluster(this.subjectOf(cluster), { code: problem.code, id, at })) || wasUnreadable,
        `A campaign halted for no true reason: ${problem.code}: ${problem.message}`,
      );
    const isMended = ['CHECK_FAILED', 'SOAK_FAILED'].includes(problem.code);
    if (!isMended || this.dice.chance(0.2))
      return this.steer(campaign, 'skip', { clusters: members.map(({ cluster }) => cluster.name) });
    countRetry(this.retries, id, problem);
    return this.steer(campaign, 'retry');
  }

  /** Says whether this cluster is a true reason for its campaign's halt, after mending what can be mended. */
  async mendCluster(subject, halt) {
    const { kube } = subject;
    if (halt.code === 'CHECK_FAILED') return this.troubles.explains(kube.name, halt);
    const upgrades = await upgradesOf(this.world, subject);
    if (halt.code === 'UPGRADE_ABORTED') return upgrades.some(({ status }) => status === 'aborted');
    const mended = [this.troubles.mend(kube.name, 'node'), mendPods(this.world, kube, 'WORKLOADS_UNHEALTHY')];
    // Another upgrade can leave a cluster with a node out, or where the campaign cannot take it.
    return mended.includes(true) || upgrades.some(({ state }) => state.tenure && state.parent !== halt.id);
  }
}
