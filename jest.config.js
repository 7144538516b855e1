export default {
  testEnvironment: 'node',
  roots: ['src', 'test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
  // Looking up a global is slow inside Jest's sandbox, and the simulations do little else.
  sandboxInjectedGlobals: ['Math', 'JSON'],
  testTimeout: 180_000,
  reporters: ['default', './scripts/lib/skip-reporter.js'],
};
