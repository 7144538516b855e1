import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { program } from '../../../src/cli/program.js';
import { apiBreaks } from '../../support/api-surface.js';
import { cliBreaks, commandsOf } from '../../support/cli-surface.js';
import { startDrover } from '../../support/drover.js';
import { Scope } from '../../support/processes.js';

const here = new URL('.', import.meta.url);
const fixtures = (ending) => readdirSync(here).filter((file) => file.endsWith(ending));
const read = (file) => readFileSync(new URL(file, here));

describe.each(fixtures('.openapi.json.gz'))('a program written against %s', (file) => {
  const scope = new Scope();
  const released = () => JSON.parse(gunzipSync(read(file)).toString());
  let today;
  beforeAll(async () => void (today = (await (await startDrover(scope)).api('GET', '/openapi.json')).body));
  afterAll(() => scope.close());

  it('finds every route and field as it was', () => {
    expect(apiBreaks(released(), today)).toEqual([]);
  });

  it('would notice a route or a field that went away or narrowed', () => {
    const changed = released();
    const { get, post } = changed.paths['/v1/upgrades'];
    const body = post.requestBody.content['application/json'].schema;
    const item = get.responses[200].content['application/json'].schema.properties.items.items;
    delete changed.paths['/v1/upgrades/{id}/pause'];
    get.parameters.find(({ name }) => name === 'limit').schema.maximum = 100;
    delete item.properties.cluster.properties.provider;
    item.required = item.required.filter((name) => name !== 'status');
    body.required.push('ticket');
    delete body.properties.pools;

    expect(apiBreaks(released(), changed).sort()).toEqual([
      'GET /v1/upgrades 200.items[] may now lack status',
      'GET /v1/upgrades 200.items[].cluster.provider is gone',
      'GET /v1/upgrades parameters.limit has a tighter maximum',
      'POST /v1/upgrades body now requires ticket',
      'POST /v1/upgrades body.pools is gone',
      'POST /v1/upgrades/{id}/pause is gone',
    ]);
  });
});

describe.each(fixtures('.cli.json'))('a script written against %s', (file) => {
  const released = () => JSON.parse(read(file).toString());

  it('finds every command, argument and flag as it was', () => {
    expect(cliBreaks(released(), commandsOf(program))).toEqual([]);
  });

  it('would notice a command or a flag that went away or narrowed', () => {
    const changed = released();
    delete changed['drover pause'];
    delete changed['drover apply'].flags['-f'];
    changed['drover upgrade'].flags['--ticket'].mandatory = true;
    changed['drover doctor'].arguments.push({ required: true });

    expect(cliBreaks(released(), changed).sort()).toEqual([
      'drover apply -f is gone',
      expect.stringMatching(/^drover doctor: argument \d is new and required$/),
      'drover pause is gone',
      'drover upgrade --ticket has become mandatory',
    ]);
  });
});
