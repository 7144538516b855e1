// Reads as much of Markdown as the test of the docs needs: blocks of code, links and anchors.
import { anchorOf } from '../../src/reference/markdown.js';

const FENCED = /^( *)(`{3,})(\w*)[^\n`]*\n([^]*?)^ *\2 *$/gm;

const lineAt = (text, offset) => text.slice(0, offset).split('\n').length;
/** Keeps the lines, so that what is left is still found on its own. */
const blanked = (text) => text.replace(/[^\n]/g, ' ');
const proseOf = (text) => text.replace(FENCED, blanked).replace(/<!--[^]*?-->/g, blanked);

export const blocksOf = (text) =>
  [...text.matchAll(FENCED)].map(({ 1: indent, 3: language, 4: body, index }) => ({
    language,
    body: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
    line: lineAt(text, index),
  }));

/** Finds the targets of links and pictures, whether they are written inline, as a reference or in HTML. */
export function linksOf(text) {
  const prose = proseOf(text).replace(/(`+)[^`]+\1/g, blanked);
  const links = prose.matchAll(/\]\(\s*<?([^)\s>]*)|^\[[^\]^]+\]: +(\S+)|\b(?:src|srcset|href)="([^"]+)"/gm);
  return [...links].map((match) => ({ target: match[1] ?? match[2] ?? match[3], line: lineAt(text, match.index) }));
}

/** GitHub makes an anchor of each heading's visible text, and numbers those that repeat. */
export function anchorsOf(text) {
  const prose = proseOf(text);
  const anchors = new Set([...prose.matchAll(/<a (?:id|name)="([^"]+)"/g)].map(([, id]) => id));
  for (const [, heading] of prose.matchAll(/^#{1,6} +(.+?) *$/gm)) {
    const plain = anchorOf(heading.replace(/\[([^\]]*)\]\([^)]*\)/g, '$1'));
    let anchor = plain;
    for (let repeat = 1; anchors.has(anchor); repeat += 1) anchor = `${plain}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}
