import type { RancherSite } from '../site.js';

/** The EKS, AKS and GKE clusters of a site. */
export class SimHosted {
  constructor(readonly site: RancherSite) {}

  addBuiltInFleet(): void {}
}
