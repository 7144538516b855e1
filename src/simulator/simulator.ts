import { type HttpAnswer, type HttpRequest, TransportError } from '../platform/transport.js';
import { Drills } from './drills.js';
import { IbmSite } from './ibm/site.js';
import { seededRandom } from './random.js';
import { RancherSite } from './rancher/site.js';
import { Record as JudgeRecord } from './record.js';
import { Timeline } from './timeline.js';
import type { SimRequest, Site, World } from './world.js';

/** Stands between a request and the sites. It may answer itself, or call `serve` and then lose the answer by throwing. */
export type Fault = (request: SimRequest, serve: () => HttpAnswer) => HttpAnswer;

interface SimulatorOptions {
  now: number;
  speed?: number;
  seed?: number;
}

export const lostAnswer = (): TransportError => new TransportError('the connection was reset', true);
export const badGateway = (): HttpAnswer => ({
  status: 502,
  headers: { 'content-type': 'text/html' },
  body: '<html><h1>502 Bad Gateway</h1></html>',
});

/** Answers each request as the providers would at that time. It starts with no clusters. */
export class Simulator implements World {
  readonly timeline: Timeline;
  readonly record = new JudgeRecord();
  readonly random: () => number;
  readonly ibm: IbmSite;
  readonly rancher: RancherSite;
  readonly drills: Drills;
  fault: Fault | undefined;
  private readonly sites: Site[];

  constructor({ now, speed = 1, seed = 1 }: SimulatorOptions) {
    this.timeline = new Timeline(now, speed);
    this.random = seededRandom(seed);
    this.ibm = new IbmSite(this);
    this.rancher = new RancherSite(this);
    this.drills = new Drills(this.ibm, this.rancher);
    this.sites = [this.ibm, this.rancher];
  }

  withBuiltInFleet(): this {
    this.ibm.addBuiltInFleet();
    this.rancher.addBuiltInFleet();
    return this;
  }

  variables(origin: string): Record<string, string> {
    return Object.fromEntries(this.sites.flatMap((site) => Object.entries(site.variables(origin))));
  }

  handle({ method, url, headers = {}, body = '' }: HttpRequest, now: number): HttpAnswer {
    this.timeline.advanceTo(now);
    const { origin, pathname, searchParams } = new URL(url);
    const request = { method, origin, path: pathname, query: searchParams, headers, body };
    const drilled = this.drills.handle(request);
    if (drilled) return drilled;
    if (this.drills.providersAreDown) return badGateway();
    const serve = (): HttpAnswer => {
      for (const site of this.sites) {
        const answer = site.handle(request);
        if (answer) return answer;
      }
      return { status: 404, headers: {}, body: '404 page not found' };
    };
    return this.fault ? this.fault(request, serve) : serve();
  }
}
