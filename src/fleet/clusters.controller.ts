import { Controller, Get, Param } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Caller } from '../contract/caller.js';
import { type Cluster, clusterSchema, type FleetPage, fleetSchema } from '../contract/cluster.js';
import { fields } from '../contract/fields.js';
import { pageFields, type PageQuery } from '../contract/page.js';
import { Route, ValidQuery, Who } from '../platform/http/route.js';
import { FleetService } from './fleet.service.js';

const querySchema = fields(pageFields);

@ApiTags('clusters')
@Controller('v1/clusters')
export class ClustersController {
  constructor(private readonly fleet: FleetService) {}

  @Get()
  @Route({
    summary: 'List the clusters of every connection',
    details:
      "It answers from stored readings, in the order of the names, and each cluster's `reading` gives its age. A connection that is down is named in `problems`, and its clusters are shown as last read.",
    access: 'viewer',
    query: querySchema,
    answer: fleetSchema,
  })
  list(@ValidQuery(querySchema) query: PageQuery, @Who() caller: Caller): Promise<FleetPage> {
    return this.fleet.list(query, caller);
  }

  @Get(':ref')
  @Route({
    summary: 'Read one cluster, with its pools and nodes',
    details:
      "It asks the provider afresh; `{ref}` is a name, an id or `connection:name`. `traits` says which rollout settings apply to each kind of change, and whether it is `clusterWide`. A pool's `takes` lists which of `version`, `image` and `launchTemplateVersion` it can take, and `takesSpares` says whether `rollout.maxSurge` applies.",
    access: 'viewer',
    answer: clusterSchema,
  })
  get(@Param('ref') ref: string, @Who() caller: Caller): Promise<Cluster> {
    return this.fleet.get(ref, caller);
  }
}
