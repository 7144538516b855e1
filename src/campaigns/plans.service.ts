import { Injectable } from '@nestjs/common';
import { CalendarService } from '../calendar/calendar.service.js';
import type { Caller } from '../contract/caller.js';
import type { CampaignDocument, CampaignPlan, ScheduleDocument, SharedIntent } from '../contract/campaign.js';
import type { Apply, Diff, SetMember } from '../contract/diff.js';
import { DroverError } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import type { Intent } from '../contract/intent.js';
import type { Plan } from '../contract/plan.js';
import { blocker } from '../contract/problem.js';
import { unknownsIn } from '../contract/unknown.js';
import { diffOf, needing } from '../platform/diff.js';
import { blockersIn } from '../upgrades/domain/findings.js';
import { PlannerService } from '../upgrades/planning/planner.service.js';
import { SubmissionsService } from '../upgrades/submissions.service.js';
import { CampaignsService } from './campaigns.service.js';
import { SchedulesService } from './schedules.service.js';

export type WithDiff<Answer> = Answer & { diff: Diff };

const NOTHING_STARTS: CampaignPlan = {
  waves: [],
  findings: [],
  estimate: { seconds: 0, start: null, end: null, windows: null },
};

function rightsFor(intents: (SharedIntent | undefined)[], caller: Caller): Pick<Diff, 'needs' | 'refusal'> {
  const accepted = intents.flatMap((intent) => intent?.accept ?? []);
  const override = accepted.find((code) => code === 'OUTSIDE_WINDOW' || code === 'FROZEN');
  return override ? needing('admin', caller, `Accepting ${override}`) : needing('operator', caller, 'Applying it');
}

const intentsOf = ({ intent, waves = [] }: CampaignDocument | ScheduleDocument): (SharedIntent | undefined)[] => [
  intent,
  ...waves.map((wave) => wave.intent),
];

/** Says what applying a document would do, given what the server already holds. It writes nothing. */
@Injectable()
export class PlansService {
  constructor(
    private readonly planner: PlannerService,
    private readonly submissions: SubmissionsService,
    private readonly campaigns: CampaignsService,
    private readonly schedules: SchedulesService,
    private readonly calendar: CalendarService,
  ) {}

  async upgrade(intent: Intent, caller: Caller, apply?: Apply): Promise<WithDiff<Plan>> {
    const plan = await this.planner.preview(intent, caller);
    const rights = rightsFor([intent], caller);
    const twin = await this.submissions.twinOf(intent, plan.cluster, caller);
    if (twin) {
      const note = `Upgrade ${twin.id} is this one and has not ended, so no other is started.`;
      // Submitting it again is answered without a plan, so nothing blocks that.
      const findings = plan.findings.filter(({ severity }) => !apply || severity !== 'blocker');
      return { ...plan, findings, diff: { action: 'unchanged', fields: [], ...rights, note } };
    }
    if (apply) this.submissions.refuseExpired(intent);
    const { steps, findings } = plan;
    const hasEffect = intent.supersedes ?? [...steps, ...blockersIn(findings), ...unknownsIn(findings)].length > 0;
    return { ...plan, diff: { action: hasEffect ? 'new' : 'unchanged', fields: [], ...rights } };
  }

  async campaign(given: CampaignDocument, caller: Caller, apply?: Apply): Promise<WithDiff<CampaignPlan>> {
    const { kind: _kind, name, ...document } = given;
    const rights = rightsFor(intentsOf(given), caller);
    const standing = name === undefined ? undefined : await this.campaigns.findStanding(name, caller);
    // A campaign that exists is not planned again when it is applied.
    const plan = standing && apply ? NOTHING_STARTS : await this.campaigns.preview(given, caller);
    if (!standing) return { ...plan, diff: { action: 'new', fields: [], ...rights } };
    const seen = await this.campaigns.get(standing.name, caller).catch((error: unknown) => {
      if (!(error instanceof DroverError && error.kind === 'not-found')) throw error;
    });
    const { action, fields } = diffOf(standing.document, document);
    if (seen && action === 'unchanged') {
      const note = `It was submitted before, and its status is ${seen.status}. Nothing new is started.`;
      return { ...plan, diff: { action, fields, ...rightsFor([], caller), note } };
    }
    const message = `There is already a different campaign ${shown(name)}, and a campaign never changes.`;
    return {
      ...plan,
      findings: [blocker('CAMPAIGN_EXISTS', message, 'Give this one a new name.'), ...plan.findings],
      diff: { action: 'changed', fields: seen ? fields : [], ...rights },
    };
  }

  async schedule(document: ScheduleDocument, caller: Caller, apply?: Apply): Promise<WithDiff<CampaignPlan>> {
    const diff = await this.schedules.diff(document, caller, apply?.set);
    const plan = await this.schedules.preview(document, caller);
    return { ...plan, diff: { ...diff, ...rightsFor(intentsOf(document), caller) } };
  }

  /** Schedules come first, since they have to be deleted before their windows. */
  async membersOf(set: string, caller: Caller): Promise<SetMember[]> {
    const schedules = (await this.schedules.list(caller)).filter((schedule) => schedule.set === set);
    const members = [
      ...schedules.map(({ name }) => ({ kind: 'Schedule' as const, name, usedBy: [] })),
      ...(await this.calendar.membersOf(set, caller)),
    ];
    return members.map((member) => {
      const { kind, name } = member;
      const rights = needing(kind === 'Schedule' ? 'operator' : 'admin', caller, `Deleting ${kind} ${name}`);
      return { ...member, diff: { action: 'delete', fields: [], ...rights } };
    });
  }
}
