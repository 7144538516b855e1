import { z } from 'zod';
import type { NodeId } from './view.js';

/** A step is stored in events, so it holds no secret. It must end in a state that is safe to leave for a week. */
export interface Step<Data = unknown> {
  /** The same in every plan that holds this step. */
  key: string;
  /** Users see only `control-plane`, `node` and `group` steps. The engine makes the `restore` step itself. */
  kind: 'prepare' | 'control-plane' | 'node' | 'group' | 'idle' | 'restore';
  /** Neighbouring steps of one stage may run in any order. */
  stage: string;
  name: string;
  action: string;
  from: string;
  to: string;
  /** The exact release that the provider would install now, where `to` does not name it. */
  release?: string;
  node?: NodeId;
  /** The names of a group's nodes before its roll. */
  members?: string[];
  pool?: string;
  zone?: string | null;
  /** May run beside others of its pool and zone, up to `maxUnavailable`. */
  parallel?: boolean;
  /** So many spare nodes stand ready in its pool and zone. No more steps than that run at once. */
  spares?: number;
  /** Nodes that are out, and that the provider can bring back only after this step. It does not wait for them. */
  despite?: NodeId[];
  /** Its first commitment cannot be taken back, so the engine drains its node before that too. */
  drainFirst?: boolean;
  /** The provider may lift a cordon that a person had placed on the node; the engine then puts it back. */
  mayLiftCordon?: boolean;
  /** It lifts the holds of the steps before it. Once those are done, an abort lifts them too. */
  endsPhase?: boolean;
  /** Overrides `nodeTimeout` or `controlPlaneTimeout`. */
  timeoutMs?: number;
  data?: Data;
}

/** A step that users do not see. Its key also serves as its stage and its action. */
export const hiddenStep = (kind: 'prepare' | 'idle' | 'restore', key: string, name: string): Step<never> => ({
  key,
  kind,
  stage: key,
  name,
  action: key,
  from: '',
  to: '',
});

const restoreSchema = z.object({
  /**
   * `complete`: every chosen node is proved. `untouched`: none was touched, so the change is taken back too.
   * `midway`: the step is given only the holds that are not brakes. `hand-back`: lift all, and let the provider roll on.
   */
  reason: z.enum(['complete', 'untouched', 'midway', 'hand-back']),
});
export type Restore = z.infer<typeof restoreSchema>;

export const restoreOf = ({ kind, data }: Step): Restore | undefined =>
  kind === 'restore' ? restoreSchema.parse(data) : undefined;

/** Something of Drover's that stays in place at a provider. */
export interface Hold {
  id: string;
  description: string;
  /** A brake stays in mid-roll, since lifting it would let the provider roll on past Drover's gates. */
  brake: boolean;
  /** JSON without secrets: what it replaced, and how to lift it. */
  data?: unknown;
}
