import { applyDecorators, createParamDecorator, type ExecutionContext, HttpCode, SetMetadata } from '@nestjs/common';
import {
  ApiBearerAuth,
  ApiBody,
  ApiHeader,
  ApiOperation,
  ApiQuery,
  ApiResponse,
  type SchemaObject,
} from '@nestjs/swagger';
import type { Request } from 'express';
import { z } from 'zod';
import type { Caller, Role } from '../../contract/caller.js';
import { problemDocumentSchema } from '../../contract/problem.js';
import { validate } from '../../contract/validate.js';

export const ACCESS = 'drover:access';
export const EVERY_CLUSTER = 'drover:every-cluster';
export const DESCRIPTION = 'drover:description';
export type Access = Role | 'public';
export type AuthenticatedRequest = Request & {
  caller: Caller;
  /** A long answer asks this now and then, since its token may be revoked meanwhile. */
  stillAuthenticated: () => Promise<boolean>;
};

export interface RouteDescription {
  summary: string;
  /** What a caller needs to know beyond the summary, in whole sentences. */
  details?: string;
  /** The least role. A route without this decorator is refused to everybody. */
  access: Access;
  /** Refuses callers that are limited to some clusters. */
  everyCluster?: boolean;
  body?: z.ZodType;
  query?: z.ZodObject;
  /** The optional request headers that it heeds, each with its meaning. */
  headers?: Record<string, string>;
  status?: number;
  answer?: z.ZodType;
}

const openApi = (schema: z.ZodType): SchemaObject =>
  z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input', unrepresentable: 'any' }) as SchemaObject;

const problemSchema = openApi(problemDocumentSchema);

/** Declares who may call a route, and documents it with the schemas that validate it. */
export function Route(description: RouteDescription): MethodDecorator {
  const {
    summary,
    details,
    access,
    everyCluster = false,
    body,
    query,
    headers = {},
    status = 200,
    answer,
  } = description;
  const needs = access === 'public' ? 'no token' : `the role ${access}${everyCluster ? ', with no cluster limit' : ''}`;
  return applyDecorators(
    SetMetadata(ACCESS, access),
    SetMetadata(EVERY_CLUSTER, everyCluster),
    SetMetadata(DESCRIPTION, description),
    HttpCode(status),
    ApiOperation({ summary, description: `Needs ${needs}.${details ? ` ${details}` : ''}` }),
    ApiResponse({ status, description: summary, schema: answer && openApi(answer) }),
    ApiResponse({
      status: 'default',
      description: 'A problem',
      content: { 'application/problem+json': { schema: problemSchema } },
    }),
    ...(access === 'public' ? [] : [ApiBearerAuth()]),
    ...(body ? [ApiBody({ schema: openApi(body), required: !body.safeParse({}).success })] : []),
    ...Object.entries<z.ZodType>(query?.shape ?? {}).map(([name, field]) =>
      ApiQuery({
        name,
        description: field.description,
        required: !field.safeParse(undefined).success,
        schema: openApi(field),
      }),
    ),
    ...Object.entries(headers).map(([name, meaning]) => ApiHeader({ name, description: meaning, required: false })),
  );
}

const requestOf = (context: ExecutionContext): AuthenticatedRequest =>
  context.switchToHttp().getRequest<AuthenticatedRequest>();

export const Who = createParamDecorator((_data: unknown, context: ExecutionContext) => requestOf(context).caller);

const validated = (part: 'body' | 'query', schema: z.ZodType): ParameterDecorator =>
  createParamDecorator((_data: unknown, context: ExecutionContext) =>
    validate(schema, requestOf(context)[part] ?? {}),
  )();

export const ValidBody = (schema: z.ZodType): ParameterDecorator => validated('body', schema);
export const ValidQuery = (schema: z.ZodType): ParameterDecorator => validated('query', schema);
