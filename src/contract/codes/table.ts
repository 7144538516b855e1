import { CALENDAR } from './calendar.js';
import { CAMPAIGNS } from './campaigns.js';
import { CHANGES } from './changes.js';
import { FLEET } from './fleet.js';
import { HALTS } from './halts.js';
import { HOSTED } from './hosted.js';
import { IBM } from './ibm.js';
import { IN_PLACE } from './in-place.js';
import { MACHINES } from './machines.js';
import { REQUESTS } from './requests.js';
import { SERVICE } from './service.js';
import { WAITS } from './waits.js';
import { WORKLOADS } from './workloads.js';

/** Every code that Drover raises, under its heading in docs/reference/codes.md. Run `npm run docs` after a change. */
export const SUBJECTS = {
  'What an upgrade waits for': WAITS,
  'Why an upgrade halts': HALTS,
  'What a plan finds in nodes and pods': WORKLOADS,
  'What a plan finds in the change': CHANGES,
  'Windows, freezes and policies': CALENDAR,
  'Campaigns and schedules': CAMPAIGNS,
  'IBM Cloud': IBM,
  'RKE2 and K3s: versions, kubelet flags, labels and taints': IN_PLACE,
  'RKE2 and K3s: new images and recycled machines': MACHINES,
  'EKS, AKS and GKE through Rancher': HOSTED,
  'The fleet and Terraform': FLEET,
  'Requests, files and sign-in': REQUESTS,
  'The service and its record': SERVICE,
};

type Subject = keyof typeof SUBJECTS;

/**
 * Whatever raises a code takes this type, so a code without an entry does not compile. Stored and API types keep
 * `string`, since another release may have written them. Import it as a type, so that the table is not loaded.
 */
export type Code = { [Name in Subject]: keyof (typeof SUBJECTS)[Name] }[Subject];

/** For where a finding's code or a stored one is passed on: any `string` will do, but a literal must be a `Code`. */
export type CodeOrStored<Given extends string> = Given & (string extends Given ? unknown : Code);
