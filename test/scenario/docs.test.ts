import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { SUBJECTS } from '../../src/contract/codes/table.js';
import { commandFaults, yamlFaults } from '../support/doc-examples.js';
import { anchorsOf, blocksOf, linksOf } from '../support/markdown.js';

const read = (path) => readFileSync(path, 'utf8');
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((file) => join(folder, file))
    .filter((path) => statSync(path).isFile());

const PAGES = ['README.md', 'CONTRIBUTING.md', ...filesIn('docs').filter((path) => path.endsWith('.md'))];
const anchors = new Map(PAGES.map((page) => [page, anchorsOf(read(page))]));

function resolved(page, target) {
  const [path, anchor] = decodeURI(target).split('#');
  return { file: path ? join(dirname(page), path) : page, anchor };
}

function linkFaults(page, target) {
  const { file, anchor } = resolved(page, target);
  if (file.startsWith('..') || !existsSync(file)) return [`${target} leads to no file.`];
  return anchor && anchors.get(file)?.has(anchor) === false ? [`${target} leads to no heading.`] : [];
}

const localLinks = (page) => linksOf(read(page)).filter(({ target }) => !/^[a-z]+:/.test(target));
const blocks = (page, ...languages) => blocksOf(read(page)).filter(({ language }) => languages.includes(language));
const located = (page, items, faultsOf) =>
  items.flatMap((item) => faultsOf(item).map((fault) => `${page}:${item.line}: ${fault}`));

describe.each(PAGES)('%s', (page) => {
  it('has links and pictures that resolve', () => {
    expect(located(page, localLinks(page), ({ target }) => linkFaults(page, target))).toEqual([]);
  });

  it('has YAML that the schemas accept', () => {
    expect(located(page, blocks(page, 'yaml', 'yml'), ({ body }) => yamlFaults(body))).toEqual([]);
  });

  it('shows only commands and options that exist', () => {
    const scripts = blocks(page, 'sh', 'bash', 'shell', 'console');
    expect(located(page, scripts, ({ language, body }) => commandFaults(language, body))).toEqual([]);
  });
});

it('leads from the README to every page', () => {
  const reached = new Set(['README.md']);
  for (const page of reached)
    for (const { target } of localLinks(page)) {
      const { file } = resolved(page, target);
      if (anchors.has(file)) reached.add(file);
    }
  expect(PAGES.filter((page) => !reached.has(page))).toEqual([]);
});

it('has every page and heading that the product mentions', () => {
  const files = ['src', 'deploy', 'examples'].flatMap(filesIn).filter((path) => !/generated|\.test\./.test(path));
  const mentions = [...files, 'Dockerfile', 'docker-compose.yml'].flatMap((file) =>
    (read(file).match(/(?<![\w/])docs\/[\w/-]+\.md(#[\w-]+)?/g) ?? []).map((target) => ({ by: file, target })),
  );
  const sees = Object.values(SUBJECTS)
    .flatMap(Object.entries)
    .flatMap(([code, { see }]) => (see ? [{ by: code, target: `docs/${see}` }] : []));
  expect(mentions).toContainEqual({ by: 'src/contract/codes/explain.ts', target: 'docs/reference/codes.md' });
  expect(
    [...mentions, ...sees].flatMap(({ by, target }) => linkFaults('README.md', target).map((one) => `${by}: ${one}`)),
  ).toEqual([]);
});

// src/cli/examples.test.ts runs the documents of examples/ through the schemas.
it.each(filesIn('examples/github-actions'))('runs only commands and options that exist in %s', (file) => {
  const scripts = Object.values(parse(read(file)).jobs).flatMap(({ steps }) => steps.flatMap(({ run }) => run ?? []));
  expect(scripts.join('\n')).toContain('drover ');
  expect(scripts.flatMap((script) => commandFaults('sh', script))).toEqual([]);
});

describe('these checks', () => {
  it("make anchors by GitHub's rule", () => {
    const text = "# A node's `age`\n## RKE2 & K3s: [flags](a.md)\n## Rights\n## Rights\n```sh\n# A comment\n```\n";
    expect([...anchorsOf(text)]).toEqual(['a-nodes-age', 'rke2--k3s-flags', 'rights', 'rights-1']);
  });

  it('find links and pictures, but not in code', () => {
    const text = '[`a`](a.md#b) ![c](c.png "C") `[d](d.md)`\n\n[e]: e.md\n<img src="f.png">\n```\n[g](g.md)\n```\n';
    expect(linksOf(text).map(({ target }) => target)).toEqual(['a.md#b', 'c.png', 'e.md', 'f.png']);
  });

  it.each([
    ['nowhere.md', 'nowhere.md leads to no file.'],
    ['docs/reference/cli.md#drover-fly', 'docs/reference/cli.md#drover-fly leads to no heading.'],
  ])('refuse a link to %s', (target, fault) => {
    expect(linkFaults('README.md', target)).toEqual([fault]);
  });

  it.each([
    ['cluster: a\nchange: { type: patch }\npool: [b]', 'Unknown field "pool"'],
    ['kind: Freeze\nname: a\nreason: b\n---\nkind: Window\nname: c', 'timezone: Is required'],
    ['rollout: { soak: 5m }', 'Unknown field "rollout"'],
    ['policies: [{ clusters: [a], require: [luck] }]', '"luck" is not allowed'],
    ['apiVersion: v1\nkind: Secret', 'A manifest needs'],
    ['# Nothing', 'holds no document'],
  ])('refuse the YAML %j', (text, fault) => {
    expect(yamlFaults(text)).toEqual([expect.stringContaining(fault)]);
  });

  it.each([
    ['sh', 'drover fly', 'drover has no command fly.'],
    ['sh', 'id=$(drover upgrade a --patch --force | jq -r .id)', 'drover upgrade has no option --force.'],
    ['sh', 'echo "$(drover list --all)"', 'drover list has no option --all.'],
    ['sh', 'env -i A="$B" \\\n  drover serve --prot 1 &', 'drover serve has no option --prot.'],
    ['sh', 'true && drover tokens make ci # or create', 'drover tokens has no command make.'],
    ['sh', 'drover windows remove a', 'drover windows does not take the argument a.'],
    ['sh', 'drover plan -f a b --format html > c', 'drover plan --format does not take html.'],
    ['console', '$ node bin/drover.js status a --wait\ndrover printed this', 'drover status has no option --wait.'],
  ])('refuse the %s line %j', (language, text, fault) => {
    expect(commandFaults(language, text)).toEqual([fault]);
  });
});
