import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import {
  type AuditedNode,
  auditedNodeSchema,
  type NodeAuditQuery,
  nodeAuditQuerySchema,
} from '../../contract/audit.js';
import type { Caller } from '../../contract/caller.js';
import { type Page, pageOf } from '../../contract/page.js';
import { Route, ValidQuery, Who } from '../../platform/http/route.js';
import { NodeAuditService } from './node-audit.service.js';

@ApiTags('audit')
@Controller('v1')
export class NodesController {
  constructor(private readonly audit: NodeAuditService) {}

  @Get('audit/nodes')
  @Route({
    summary: 'List every node that was to change, and what became of it',
    details:
      'A cluster for which a campaign started no upgrade is planned as you ask, so its rows are the nodes that lack the change now. A page holds at most 20 such clusters.',
    access: 'viewer',
    query: nodeAuditQuerySchema,
    answer: pageOf(auditedNodeSchema),
  })
  list(@ValidQuery(nodeAuditQuerySchema) query: NodeAuditQuery, @Who() caller: Caller): Promise<Page<AuditedNode>> {
    return this.audit.page(query, caller);
  }
}
