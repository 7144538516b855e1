import 'reflect-metadata';
import { RequestMethod, type Type } from '@nestjs/common';
import { METHOD_METADATA, MODULE_METADATA, PATH_METADATA } from '@nestjs/common/constants.js';
import { API, AppModule, FEATURES } from '../app/app.module.js';
import { DESCRIPTION, type RouteDescription } from '../platform/http/route.js';

export interface DescribedRoute extends RouteDescription {
  /** Such as `GET /v1/upgrades/{id}`. */
  name: string;
  tag: string;
}

const metadata = <Value>(key: string, target: object): Value | undefined =>
  Reflect.getMetadata(key, target) as Value | undefined;

function routesOf(controller: Type): DescribedRoute[] {
  const [tag = ''] = metadata<string[]>('swagger/apiUseTags', controller) ?? [];
  return Object.values(Object.getOwnPropertyDescriptors(controller.prototype)).flatMap(({ value }) => {
    const handler = value as object;
    const description = metadata<RouteDescription>(DESCRIPTION, handler);
    if (!description) return [];
    const method = RequestMethod[metadata<RequestMethod>(METHOD_METADATA, handler) ?? RequestMethod.GET];
    const parts = [controller, handler].flatMap((one) => metadata<string>(PATH_METADATA, one)?.split('/') ?? []);
    const path = parts.filter(Boolean).map((part) => part.replace(/^:(.+)/, '{$1}'));
    return [{ ...description, tag, name: `${method} /${path.join('/')}` }];
  });
}

/** Reads what `Route` has put on the controllers, as the OpenAPI document does, but with no database and no server. */
export const allRoutes = (): DescribedRoute[] =>
  [...API, ...FEATURES, AppModule]
    .flatMap((module) => metadata<Type[]>(MODULE_METADATA.CONTROLLERS, module) ?? [])
    .flatMap(routesOf);
