import { type DynamicModule, Module } from '@nestjs/common';
import { Runtime } from '../platform/runtime.js';
import type { Provider } from '../providers/port/index.js';
import { ClustersService, PROVIDERS } from './clusters.service.js';

@Module({})
export class ClustersModule {
  /** The root module supplies `createProviders`, because this folder knows providers only through their port. */
  static forRoot(createProviders: (runtime: Runtime) => Provider[]): DynamicModule {
    return {
      module: ClustersModule,
      global: true,
      providers: [ClustersService, { provide: PROVIDERS, inject: [Runtime], useFactory: createProviders }],
      exports: [ClustersService],
    };
  }
}
