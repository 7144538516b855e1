import { describe, expect, it } from '@jest/globals';
import { KubernetesClient, KubernetesError } from './client.js';

const answering = (answer) =>
  new KubernetesClient(async () => ({ status: 200, headers: {}, body: JSON.stringify(answer()) }), {
    server: 'http://127.0.0.1:1',
  });

describe('a list of Nodes', () => {
  it('reads null as absent', async () => {
    const items = [{ metadata: { name: 'a', labels: null, annotations: null }, spec: null, status: null }];
    expect(await answering(() => ({ items, metadata: null })).nodes()).toEqual([{ metadata: { name: 'a' } }]);
  });

  it.each([null, {}, { items: [null] }, { items: [{ metadata: { name: 'a', labels: 7 } }] }])(
    'is a fault of the server if it is %j',
    async (answer) => {
      await expect(answering(() => answer).nodes()).rejects.toBeInstanceOf(KubernetesError);
    },
  );

  it.each([
    { tokens: 'repeat', token: () => 'same', pages: 2 },
    { tokens: 'never end', token: String, pages: 2000 },
  ])('is given up when its tokens $tokens', async ({ token, pages }) => {
    let asked = 0;
    const client = answering(() => ({ items: [], metadata: { continue: token((asked += 1)) } }));
    await expect(client.nodes()).rejects.toThrow('does not end');
    expect(asked).toBe(pages);
  });
});
