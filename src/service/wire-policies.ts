import type { Runtime } from '../platform/runtime.js';
import type { Engine } from './core.js';

export function wirePolicies(_runtime: Runtime, _engine: Engine): void {}
