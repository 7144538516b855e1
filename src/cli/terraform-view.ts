import { stringify } from 'yaml';
import type { TerraformFinding } from '../terraform/findings.js';
import { blockersFirst, code, codeBlock, escaped, findingHeading } from './markdown.js';
import { counted, indent, paragraphs } from './output.js';
import { renderFindings } from './render-parts.js';
import { blockersOf } from './render.js';

export interface TerraformCheck {
  clear: boolean;
  findings: TerraformFinding[];
  /** These say what could not be checked. */
  notes: string[];
}

function verdict({ clear, findings }: TerraformCheck): string {
  const blockers = blockersOf(findings).length;
  const warnings = findings.length > blockers ? counted(findings.length - blockers, 'warning') : '';
  if (!clear) return `Not clear: this plan has ${counted(blockers, 'blocker')}${warnings && ` and ${warnings}`}.`;
  return warnings ? `Clear: this plan has no blocker, and ${warnings}.` : 'Clear: this plan rolls and deletes no node.';
}

const intentLines = ({ intent }: TerraformFinding): string[] =>
  intent ? stringify(intent, { lineWidth: 0 }).trimEnd().split('\n') : [];

export const renderTerraformCheck = (check: TerraformCheck): string[] =>
  paragraphs(
    ...blockersFirst(check.findings)
      .reverse()
      .map((finding) => [...renderFindings([finding]), ...indent(indent(intentLines(finding)))]),
    check.notes,
    [verdict(check)],
  );

function findingBlock(finding: TerraformFinding): string[] {
  const { address, message, hint } = finding;
  const [advice = '', lifecycle] = hint.split(/(?=lifecycle \{ ignore_changes)/);
  return paragraphs(
    [findingHeading(finding)],
    [code(address) + escaped(message.slice(address.length))],
    [escaped(advice) + (lifecycle ? code(lifecycle) : '')],
    codeBlock('yaml', intentLines(finding)),
  );
}

export const terraformCheckAsMarkdown = (check: TerraformCheck): string[][] => [
  ['### Drover check of the Terraform plan'],
  [`**${verdict(check)}**`],
  ...blockersFirst(check.findings).map(findingBlock),
  ...check.notes.map((note) => [escaped(note)]),
];
