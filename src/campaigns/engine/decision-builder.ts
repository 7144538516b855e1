import type { CodeOrStored } from '../../contract/codes/table.js';
import type { Actor } from '../../contract/event.js';
import { iso } from '../../platform/clock.js';
import { canonicalJson } from '../../platform/json.js';
import { type Stamped, SYSTEM } from '../../platform/store/stream-repository.js';
import type { CampaignEvent, Halt } from './events.js';
import { campaignKind } from './evolve.js';
import type { ReconcileInputs } from './reconcile-inputs.js';
import type { CampaignState, Member, Wave } from './state.js';

export type Relayed = 'approve' | 'pause' | 'resume' | 'abort';

/** An effect is safe to repeat, and is decided again until a reconcile sees its result. */
export type Effect =
  | { do: 'start'; wave: Wave; member: Member; isLastTry: boolean }
  | { do: 'relay'; command: Relayed; upgrade: string; actor: Actor };

/** Collects what one reconcile decides. Its state shows each event as soon as it is recorded. */
export class DecisionBuilder {
  readonly events: Stamped<CampaignEvent>[] = [];
  readonly effects: Effect[] = [];
  wakeAt: number | null = null;

  constructor(
    public state: CampaignState,
    readonly inputs: ReconcileInputs,
  ) {}

  record(event: CampaignEvent): void {
    const stamped = { ...event, at: this.inputs.now, actor: SYSTEM };
    this.events.push(stamped);
    this.state = campaignKind.evolve(this.state, stamped);
  }

  wakeIn(ms: number): void {
    this.wakeAt = Math.min(this.wakeAt ?? Infinity, this.inputs.now + ms);
  }

  poll(ms: number): void {
    this.wakeIn(Math.min(ms, this.inputs.pollIntervalMs ?? Infinity));
  }

  recover(): void {
    if (this.state.halt) this.record({ type: 'CampaignRecovered', data: {} });
  }

  wait<Given extends string>(reason: CodeOrStored<Given>, message: string, until: number | string | null = null): void {
    this.recover();
    const data = { reason, message, until: typeof until === 'number' ? iso(until) : until };
    if (canonicalJson(data) !== canonicalJson(this.state.waiting)) this.record({ type: 'CampaignWaitChanged', data });
  }

  halt(data: Halt): void {
    const { halt } = this.state;
    if (canonicalJson(data) === canonicalJson(halt && { ...halt, continues: undefined })) return;
    const continues =
      data.problem.code === 'UPGRADE_ABORTED' &&
      ['UPGRADE_HALTED', 'UPGRADE_ABORTED'].includes(halt?.problem.code ?? '');
    this.record({ type: 'CampaignHalted', data: continues ? { ...data, continues } : data });
  }
}
