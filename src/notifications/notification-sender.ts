import { messageOf } from '../contract/errors.js';
import type { StoredEvent } from '../contract/event.js';
import { backoffMs } from '../platform/clock.js';
import type { Runtime } from '../platform/runtime.js';
import { retryAfterMs, succeeded } from '../platform/transport.js';
import { withTerms } from './approval.js';
import { withLink } from './console-link.js';
import { clustersOf, type Notice, noticeOf } from './notice.js';
import type { Delivery, NotificationOutbox } from './outbox.js';
import { repeatsAPage } from './repeats.js';
import type { Target } from './targets.js';

const TIMEOUT_MS = 10_000;
const LEASE_MS = TIMEOUT_MS + 5000;
const LONGEST_RUN_MS = 5000;
const LONGEST_PAUSE_MS = 300_000;

/** Delivers to one target, at least once, so that a slow target delays no other. */
export class NotificationSender {
  private quietUntil = 0;

  constructor(
    private readonly target: Target,
    private readonly outbox: NotificationOutbox,
    private readonly runtime: Runtime,
  ) {}

  /** Stops at the first failure, so that a target that is down gets only one request per run. */
  async sendDue(): Promise<void> {
    const { clock, settings } = this.runtime;
    for (const end = clock.now() + LONGEST_RUN_MS; clock.now() >= this.quietUntil && clock.now() < end;) {
      const delivery = await this.outbox.claim(this.target.name, LEASE_MS);
      if (!delivery) return;
      const notice = await this.noticeOf(delivery.event);
      const isWanted =
        notice && this.target.hears(notice.type, clustersOf(notice)) && !repeatsAPage(delivery.event, this.target);
      if (isWanted && !(await this.send(delivery, withLink(notice, settings)))) return;
      await this.outbox.remove(delivery);
    }
  }

  private async noticeOf(event: StoredEvent): Promise<Notice | undefined> {
    const first = await this.submissionOf(event);
    const notice = first && noticeOf(event, first);
    if (!notice?.type.endsWith('.approval_needed')) return notice;
    return withTerms(notice, await this.runtime.store.events(event.streamId, 0, event.sequence));
  }

  /** A campaign that planning refused can be submitted again, and so its stream may hold several submissions. */
  private async submissionOf({ streamId, sequence }: StoredEvent): Promise<StoredEvent | undefined> {
    const { store } = this.runtime;
    const [first] = await store.events(streamId, 0, 1);
    if (first?.type !== 'CampaignSubmitted' || !('unplanned' in first.data)) return first;
    return (await store.events(streamId, 0, sequence)).findLast(({ type }) => type === first.type);
  }

  private async send(delivery: Delivery, notice: Notice): Promise<boolean> {
    const { clock, transport, log } = this.runtime;
    const { event, target, attempts } = delivery;
    const request = this.target.request(`msg_${event.hash.slice(0, 32)}`, notice, clock.now());
    let cause: string;
    try {
      const answer = await transport({ ...request, timeoutMs: TIMEOUT_MS });
      if (succeeded(answer)) return true;
      this.quietUntil = clock.now() + (retryAfterMs(answer, clock.now()) ?? 0);
      cause = `HTTP ${answer.status}`;
    } catch (error) {
      cause = messageOf(error);
    }
    const about = notice.type.startsWith('upgrade.') ? 'upgrade' : 'stream';
    log.warn({ [about]: event.streamId, target, attempts, cause }, 'A notification failed; it will be sent again');
    const pauseMs = Math.max(backoffMs(attempts, 1000, LONGEST_PAUSE_MS), this.quietUntil - clock.now());
    await this.outbox.postpone(delivery, pauseMs);
    return false;
  }
}
