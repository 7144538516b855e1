export default {
  testEnvironment: './scripts/lib/test-environment.js',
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
  // The tests that start real servers mostly wait, so even two cores have room for three.
  maxWorkers: 3,
  // This only ends a test that hangs, so it leaves room for a machine that is several times slower.
  testTimeout: 900_000,
  reporters: ['default', './scripts/lib/skip-reporter.js'],
};
