import { expect, it } from '@jest/globals';
import { plain } from './output.js';
import { renderPlan } from './render.js';
import { forTerminal, LiveRegion } from './terminal.js';
import { version, World } from '../../test/support/world.js';

function terminal({ colours = false } = {}) {
  const stream = { columns: 30, rows: 4, written: [], hasColors: () => colours };
  stream.write = (text) => stream.written.push(text);
  return stream;
}

it('wraps prose under its indentation, and leaves rows and commands whole', () => {
  const whole = ['a-very-long-node-name  pending  1.33 -> 1.34', '  drover skip 3f9c21ab --node a-very-long-node-name'];
  expect(forTerminal(terminal(), ['  The budget web allows no eviction right now.', ...whole])).toEqual([
    '  The budget web allows no',
    '  eviction right now.',
    ...whole,
  ]);
});

it("colours its own words, while users' escape codes stay text", () => {
  expect(forTerminal(terminal({ colours: true }), [plain('Error: \x1b[2J')])).toEqual([
    '\x1b[31mError:\x1b[39m \\u001b[2J',
  ]);
});

it('erases exactly the rows that it drew, and draws no more than fit', () => {
  const stream = terminal();
  const region = new LiveRegion(stream);
  region.draw(['1', '2', '3', '4', '5']);
  region.draw(['6']);
  expect(stream.written[0]).toContain('1\n2\n3\n\x1b');
  expect(stream.written[1].startsWith('\x1b[3A\r\x1b[J')).toBe(true);
});

it('shows a plan by pool, with what to change in Terraform and the time it takes', async () => {
  const text = renderPlan(await new World().plan({ cluster: 'iks-vpc', change: version('1.34') })).join('\n');
  expect(text).toMatch(/Control plane:\n.* -> 1\.34.*\n\nPool default:\n(.*~ replace.*\n){3}\nPool edge:/);
  expect(text).toMatch(/kube_version = "1.33" -> "1.34"/);
  expect(text).toMatch(/Plan: 1 control-plane step and 5 nodes.*\nAbout \d/);
});
