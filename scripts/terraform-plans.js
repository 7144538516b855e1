// node scripts/terraform-plans.js [CASE ...]
// Makes the plans in test/fixtures/terraform with OpenTofu and Rancher's provider, which micromamba installs.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cases } from '../test/fixtures/terraform/cases.js';
import { root } from './lib/run.js';

const fixtures = join(root, 'test/fixtures/terraform');
const programs = join(root, '.cache/opentofu');
const PACKAGES = ['opentofu=1.11', 'terraform-provider-rancher2=13.1'];
const states = new Map();

/** Holds what Rancher would have answered to each create. */
function answered({ type, values }) {
  if (type === 'terraform_data') return { id: 'later', ...typed('input', values), ...typed('output', values) };
  if (type === 'rancher2_cluster_v2') return { id: `fleet-default/${values.name}`, cluster_v1_id: 'c-m-example' };
  if (type === 'rancher2_cluster') {
    const cloud = ['eks', 'aks', 'gke'].find((name) => values[`${name}_config_v2`]?.length);
    return { id: 'c-example', driver: cloud.toUpperCase() };
  }
  const name = `nc-${values.generate_name}`;
  return {
    id: `fleet-default/${name}`,
    name,
    kind: values.vsphere_config.length ? 'VmwarevsphereConfig' : 'Amazonec2Config',
  };
}
const typed = (name, { input }) => ({ [name]: { value: input, type: 'string' } });

const resourcesOf = ({ address, resources = [], child_modules: children = [] }) => [
  ...resources.map((resource) => ({ ...resource, module: address })),
  ...children.flatMap(resourcesOf),
];

/** Writes the state that applying the plan would leave. */
function stateAfter(plan, isWanted) {
  const resources = new Map();
  for (const resource of resourcesOf(plan.planned_values.root_module).filter(isWanted)) {
    const { module, mode, type, name, index, provider_name: provider, schema_version, values } = resource;
    const key = [module, type, name].join();
    if (!resources.has(key))
      resources.set(key, { module, mode, type, name, provider: `provider["${provider}"]`, instances: [] });
    const attributes = { ...values, ...answered(resource) };
    resources.get(key).instances.push({ index_key: index, schema_version, attributes });
  }
  return { version: 4, serial: 1, lineage: 'example', resources: [...resources.values()] };
}

function makePlan({ source, before, after, rename, append = '' }, folder) {
  cpSync(join(fixtures, 'sources', source), folder, { recursive: true });
  cpSync(join(fixtures, 'sources/provider.tf'), join(folder, 'provider.tf'));
  const write = (file, value) => writeFileSync(join(folder, file), JSON.stringify(value));
  const mirror = join(programs, 'plugins');
  writeFileSync(join(folder, 'tofurc'), `provider_installation {\n filesystem_mirror { path = "${mirror}" }\n}\n`);
  // The package files the provider under its own registry host, which OpenTofu has to be told.
  const [host] = readdirSync(mirror);
  const edit = (file, change) => writeFileSync(join(folder, file), change(readFileSync(join(folder, file), 'utf8')));
  for (const file of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.tf')))
    edit(file, (text) => text.replace('"hashicorp/', `"${host}/hashicorp/`));
  const env = { HOME: folder, TF_CLI_CONFIG_FILE: join(folder, 'tofurc') };
  const tofu = (...args) => execFileSync(join(programs, 'bin/tofu'), args, { cwd: folder, env, encoding: 'utf8' });
  const plan = (variables) => {
    write('terraform.tfvars.json', variables);
    tofu('plan', '-refresh=false', '-input=false', '-out=plan.out');
    return JSON.parse(tofu('show', '-json', 'plan.out'));
  };
  tofu('init');
  if (before) {
    const key = JSON.stringify([source, before]);
    if (!states.has(key)) {
      // A cluster names its machine configs, so those have to exist first.
      write(
        'terraform.tfstate',
        stateAfter(plan(before), ({ type }) => !type.includes('cluster')),
      );
      states.set(key, stateAfter(plan(before), Boolean));
    }
    write('terraform.tfstate', states.get(key));
  }
  if (rename) edit('cluster/main.tf', (text) => text.replace(...rename) + append);
  return plan(after);
}

/** Leaves out the parts that repeat the resource changes, the time, and the provider's host. */
function shortened(
  { format_version, terraform_version, variables, resource_changes, configuration, errored },
  keepsSource,
) {
  const plan = { format_version, terraform_version, variables, planned_values: {}, resource_changes, errored };
  return JSON.stringify({ ...plan, ...(keepsSource && { configuration }) }).replace(
    /"[\w.]+\/(hashicorp\/rancher2|builtin\/terraform)"/g,
    '"example.com/$1"',
  );
}

if (!existsSync(programs))
  execFileSync('micromamba', [
    'create',
    '-yq',
    '-p',
    programs,
    '--override-channels',
    '-c',
    'conda-forge',
    ...PACKAGES,
  ]);
mkdirSync(join(fixtures, 'plans'), { recursive: true });
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases)) {
  const folder = mkdtempSync(join(tmpdir(), 'drover-plan-'));
  try {
    const plan = shortened(makePlan(cases[name], folder), cases[name].keepsSource);
    writeFileSync(join(fixtures, 'plans', `${name}.json`), `${plan}\n`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
