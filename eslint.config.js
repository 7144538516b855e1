import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// A folder imports only from those before it.
const layers = [
  'contract',
  'platform',
  'kubernetes',
  'providers',
  'clusters',
  'calendar',
  'upgrades',
  'campaigns',
  'fleet',
];
const edges = ['audit', 'notifications', 'auth', 'service', 'cli', 'web', 'simulator'];

const folders = (names, message) => ({ regex: `^(\\.\\./)+(${names.join('|')})/`, message });
const onlyThePort = { regex: '/providers/(ibm|rancher)/', message: 'Use only the provider port.' };
const noFrameworks = { regex: '^(@nestjs/|@prisma/|bullmq|ioredis|pg$)', message: 'Deciding code uses no framework.' };
const restrict = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });
const layerRules = (layer) => [
  folders([...layers.slice(layers.indexOf(layer) + 1), ...edges], 'A folder imports only from those above it.'),
  onlyThePort,
];
const deciding = (layer, files) => ({
  files,
  ignores: ['**/*.test.ts'],
  rules: {
    ...restrict(...layerRules(layer), noFrameworks),
    'no-restricted-syntax': [
      'error',
      { selector: "NewExpression[callee.name='Date'][arguments.length=0]", message: 'Take the time as an argument.' },
      {
        selector: "MemberExpression[object.name='Date'][property.name='now']",
        message: 'Take the time as an argument.',
      },
      {
        selector: "MemberExpression[object.name='Math'][property.name='random']",
        message: 'Take randomness as an argument.',
      },
    ],
  },
});

export default defineConfig(
  { ignores: ['dist', '.services', '.cache', 'src/platform/database/generated'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }] },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    ignores: ['**/*.test.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['src/web/**'], languageOptions: { globals: globals.browser } },
  ...layers.map((layer) => ({
    files: [`src/${layer}/**/*.ts`],
    ignores: ['**/*.test.ts'],
    rules: restrict(...layerRules(layer)),
  })),
  deciding('upgrades', ['src/upgrades/engine/**/*.ts']),
  deciding('campaigns', ['src/campaigns/engine/**/*.ts']),
  deciding('providers', ['src/providers/**/*.ts']),
  {
    files: ['src/simulator/**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: restrict(folders(layers.slice(3), 'The simulator is the judge: it shares no code with the clients.')),
  },
);
