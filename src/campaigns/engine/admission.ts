import { type CampaignState, isOpen, isPassedOver, type Member, memberOf, waveOf } from './state.js';

// A process can stall while it submits one cluster's upgrade, and finish long after another has started the next cluster.
// So an upgrade begins only once its campaign has counted it, and has room for it.

function othersAtWork(state: CampaignState, key: string): Member[] {
  const members = waveOf(state, key)?.members ?? [];
  return members.filter((member) => member.key !== key && isOpen(member) && !isPassedOver(member));
}

const fills = (state: CampaignState, key: string, others: Member[]): boolean =>
  others.length >= (waveOf(state, key)?.concurrency ?? Infinity);

/** Gives a cluster that starts now its place, if its wave is full. */
export function placeInLine(state: CampaignState, key: string): number | undefined {
  const others = othersAtWork(state, key);
  return fills(state, key, others) ? 1 + Math.max(...others.map(({ place = 0 }) => place)) : undefined;
}

/** Whether the campaign knows of this upgrade, and still wants it. */
export function isCounted(state: CampaignState, key: string, id: string): boolean {
  const member = memberOf(state, key);
  return member?.upgrade === id && !member.skipped;
}

export function waitsInLine(state: CampaignState, key: string): boolean {
  const own = memberOf(state, key)?.place;
  if (own === undefined) return false;
  const ahead = othersAtWork(state, key).filter(({ place = 0 }) => place < own);
  return fills(state, key, ahead);
}
