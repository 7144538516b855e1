import { describe, expect, it } from '@jest/globals';
import { changeSchema } from './changes.js';
import { resolveRelative } from './versions.js';

describe('a relative version', () => {
  it.each([
    { version: 'latest', offered: ['1.9.4', '1.10.1', '1.8.7'], minor: '1.10' },
    { version: 'latest-1', offered: ['v1.34.2+rke2r1', 'v1.35.0+rke2r1'], minor: '1.34' },
    { version: 'latest-2', offered: ['4.20', '4.21'], minor: '4.19' },
    { version: '1.33.4', offered: [], minor: '1.33.4' },
    { version: 'latest', offered: [], minor: undefined },
  ])('$version of $offered is $minor', ({ version, offered, minor }) => {
    expect(resolveRelative(version, offered)).toBe(minor);
  });

  it.each(['latest-0', 'latest-10', 'latest+1', 'latest-', 'Latest', 'vlatest'])('is not spelled %s', (version) => {
    const { error } = changeSchema.safeParse({ type: 'kubernetes-version', version });
    expect(error?.issues[0]?.message).toMatch(/is not a version.*latest-1 to latest-9/);
  });

  it('is no floor for a patch', () => {
    expect(changeSchema.safeParse({ type: 'patch', atLeast: 'latest' }).success).toBe(false);
  });
});
