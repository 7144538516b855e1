export * from './move.js';
export * from './provider.js';
export * from './step.js';
export * from './strategy.js';
export type * from './traits.js';
export * from './view.js';
