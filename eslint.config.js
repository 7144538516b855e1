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
  'monitoring',
  'campaigns',
  'terraform',
  'fleet',
];
const features = ['audit', 'notifications', 'auth', 'diagnostics', 'metrics'];
const programs = ['app', 'cli', 'web', 'simulator', 'reference'];
// The same holds inside src/upgrades.
const upgradeLayers = ['domain', 'gates', 'engine', 'planning'];

const folders = (names, message) => ({ regex: `^(\\.\\./)+(${names.join('|')})/`, message });
const after = (name, order) => order.slice(order.indexOf(name) + 1);
const onlyThePort = {
  regex: '/providers/(?!port/|catalog\\.js$)',
  message: 'Outside providers/, import only providers/port/ and providers/catalog.ts.',
};
const noFrameworks = { regex: '^(@nestjs/|@prisma/|bullmq|ioredis|pg$)', message: 'Deciding code uses no framework.' };
const restrict = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });
const ORDER = 'A folder imports only from those before it in eslint.config.js.';
const layerRules = (layer) => [folders([...after(layer, layers), ...features, ...programs], ORDER), onlyThePort];
const importsOf = (folder, ...patterns) => ({
  files: [`src/${folder}/**/*.{ts,tsx}`],
  ignores: ['**/*.test.ts'],
  rules: restrict(...patterns),
});
const deciding = (folder, ...patterns) => ({
  files: [`src/${folder}/**/*.ts`],
  ignores: ['**/*.test.ts', '**/*.module.ts'],
  rules: {
    ...restrict(...patterns, noFrameworks),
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
  ...layers.map((layer) => importsOf(layer, ...layerRules(layer))),
  ...features.map((feature) => importsOf(feature, folders(programs, ORDER), onlyThePort)),
  ...programs.map((program) => importsOf(program, onlyThePort)),
  // The archive signs in to IBM's object storage with an IBM connection's credentials.
  importsOf('audit/archive', folders(programs, ORDER)),
  // This is the one file that knows the providers by name.
  { files: ['src/app/connections.ts'], rules: { 'no-restricted-imports': 'off' } },
  ...['domain', 'gates', 'engine'].map((part) =>
    deciding(`upgrades/${part}`, ...layerRules('upgrades'), folders([...after(part, upgradeLayers), 'http'], ORDER)),
  ),
  deciding('campaigns/engine', ...layerRules('campaigns')),
  deciding('terraform', ...layerRules('terraform')),
  deciding('providers', ...layerRules('providers')),
  importsOf(
    'simulator',
    folders(after('kubernetes', layers), 'The simulator judges the clients, so it shares no code with them.'),
  ),
  {
    files: ['test/**/*.ts', 'src/**/*.test.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        ...[
          "MemberExpression[property.name!='toContain'] > CallExpression[callee.name='expect'] > ArrayExpression",
          "CallExpression[callee.name='expect'] > CallExpression[callee.property.name='map'] > * > ArrayExpression.body",
        ].map((tuple) => ({
          selector: `${tuple}[elements.length>1]`,
          message: 'Compare an object with named fields, so that a failure says which value was wrong.',
        })),
      ],
    },
  },
);
