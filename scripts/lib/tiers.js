/** The tiers are listed with the slowest files first. One that runs in process needs no build and no server. */
export const TIERS = [
  { name: 'e2e', folder: 'test/e2e' },
  { name: 'fuzz', folder: 'test/fuzz', inProcess: true },
  { name: 'integration', folder: 'test/integration' },
  { name: 'scenario', folder: 'test/scenario', inProcess: true },
  { name: 'unit', folder: 'src', inProcess: true },
];
