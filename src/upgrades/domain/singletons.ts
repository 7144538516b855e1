import { type Finding, warning } from '../../contract/problem.js';
import { RIGHTS_HINT } from '../../kubernetes/rights.js';

export const missingSurgeRight = (right: string): Finding =>
  warning(
    'SURGE_NOT_ALLOWED',
    `Drover lacks a right that singletons: surge needs: ${right}. The workloads of one replica that this concerns are evicted, and are down while their pod moves.`,
    RIGHTS_HINT,
  );
