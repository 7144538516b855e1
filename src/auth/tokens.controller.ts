import { Controller, Delete, Get, Param, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Caller } from '../contract/caller.js';
import { fields } from '../contract/fields.js';
import { type Page, pageFields, pageOf, type PageQuery } from '../contract/page.js';
import {
  type Me,
  meSchema,
  type NewToken,
  newTokenSchema,
  type Token,
  type TokenRequest,
  tokenRequestSchema,
  tokenSchema,
} from '../contract/token.js';
import { Route, ValidBody, ValidQuery, Who } from '../platform/http/route.js';
import { TokensService } from './tokens.service.js';

const listQuerySchema = fields(pageFields);
// An admin of some clusters could otherwise make itself a token for all.
const unlimitedAdmin = { access: 'admin', everyCluster: true } as const;

@ApiTags('access')
@Controller('v1')
export class TokensController {
  constructor(private readonly tokens: TokensService) {}

  @Get('me')
  @Route({ summary: "The caller's name and role", access: 'viewer', answer: meSchema })
  me(@Who() { actor, role, clusters }: Caller): Me {
    return { ...actor, role, clusters: clusters ?? null };
  }

  @Get('tokens')
  @Route({ summary: 'List the named tokens', ...unlimitedAdmin, query: listQuerySchema, answer: pageOf(tokenSchema) })
  list(@ValidQuery(listQuerySchema) query: PageQuery): Promise<Page<Token>> {
    return this.tokens.list(query);
  }

  @Post('tokens')
  @Route({
    summary: 'Make a token',
    details: 'The answer shows the token this once, since Drover stores only its SHA-256.',
    ...unlimitedAdmin,
    body: tokenRequestSchema,
    status: 201,
    answer: newTokenSchema,
  })
  create(@ValidBody(tokenRequestSchema) request: TokenRequest, @Who() caller: Caller): Promise<NewToken> {
    return this.tokens.create(request, caller);
  }

  @Delete('tokens/:name')
  @Route({
    summary: 'Revoke a token',
    details:
      'It holds from the next request, and an open event stream ends within about 15 seconds. Upgrades and campaigns that the token started go on. Its schedules start nothing more.',
    ...unlimitedAdmin,
    answer: tokenSchema,
  })
  revoke(@Param('name') name: string, @Who() caller: Caller): Promise<Token> {
    return this.tokens.revoke(name, caller);
  }
}
