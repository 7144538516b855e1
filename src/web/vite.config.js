export default {
  logLevel: 'warn',
  cacheDir: '../../.cache/vite',
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The Content-Security-Policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      checks: { moduleLevelDirective: false, pluginTimings: false },
      // A helper from src/contract must not bring that file's schemas along: zod compiles code, which the policy forbids.
      treeshake: { manualPureFunctions: ['z'] },
    },
  },
};
