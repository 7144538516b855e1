import { expect, it } from '@jest/globals';
import { code, codeBlock, comment, escaped, markdownTable } from './markdown.js';

it("keeps users' text from becoming Markdown, HTML or a mention", () => {
  expect(escaped('<b>[a](b) *c* _d_ kube_version @team\n# e')).toBe(
    '&lt;b>\\[a\\](b) \\*c\\* \\_d\\_ kube_version @&#8203;team\\\\u000a\\# e',
  );
  expect(markdownTable(['A'], [['a|b']]).at(-1)).toBe('| a\\|b |');
});

it('fences code with more backticks than it holds', () => {
  expect(code('a`b')).toBe('`` a`b ``');
  expect(codeBlock('yaml', ['```']).join('\n')).toBe('````yaml\n```\n````');
});

it('cuts a long comment between blocks, and says so', () => {
  const lines = comment(Array.from({ length: 100 }, () => codeBlock('text', ['x'.repeat(1000)])));
  expect(lines.join('\n').length).toBeLessThan(65_536);
  expect(lines.slice(-3).join('\n')).toMatch(/^```\n\nThe rest is too long/);
});
