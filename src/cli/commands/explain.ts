import type { Command } from 'commander';
import { KINDS } from '../../contract/codes/entry.js';
import type { Explanation } from '../../contract/codes/explain.js';
import { addPlainCommand } from '../command.js';
import { indent, type JsonOption, paragraphs, show } from '../output.js';

const render = ({ code, kinds, meaning, action, see }: Explanation): string[] =>
  paragraphs(
    [code, ...indent([meaning])],
    ['What to do', ...indent([action])],
    ['Appears as', ...indent(kinds.map((kind) => `${kind}: ${KINDS[kind]}`))],
    see ? [`More: docs/${see}`] : [],
  );

export function addExplainCommands(program: Command): void {
  addPlainCommand(program, 'explain', 'Say what a finding, a wait, a halt or an error means, and what to do', [
    'drover explain DRAIN_BLOCKED',
  ])
    .description('Says what a finding, a wait, a halt or an error means, and what to do. It needs no server.')
    .argument('<code>', 'a code such as DRAIN_BLOCKED, in any letter case')
    .option('--json', 'print the entry as JSON')
    .action(async (code: string, options: JsonOption) => {
      // The table is large, and no other command needs it.
      const { explain } = await import('../../contract/codes/explain.js');
      show(options, explain(code, 'invalid'), render);
    });
}
