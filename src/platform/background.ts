import type { OnApplicationBootstrap, OnModuleDestroy, ValueProvider } from '@nestjs/common';
import { repeat } from './repeat.js';

/** A provider that repeats some work for as long as the application runs. */
export function inBackground(
  ...work: Parameters<typeof repeat>
): ValueProvider<OnApplicationBootstrap & OnModuleDestroy> {
  let stop: (() => Promise<void>) | undefined;
  return {
    provide: Symbol(work[0]),
    useValue: { onApplicationBootstrap: () => void (stop = repeat(...work)), onModuleDestroy: () => stop?.() },
  };
}
