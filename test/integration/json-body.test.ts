import { once } from 'node:events';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import express from 'express';
import { readJsonBody } from '../../src/platform/http/body.js';

let server;
beforeAll(async () => {
  server = express()
    .use((request, response) =>
      readJsonBody(request, response, (error) => response.json({ error: error?.message, body: request.body })),
    )
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
});
afterAll(() => once(server.close(), 'close'));

const post = async (body) =>
  (await fetch(`http://127.0.0.1:${server.address().port}`, { method: 'POST', body })).json();

it.each(['{"labels": {"set": {"tier": "web", "tier": "db"}}}', '{"tier": {"a": 1}, "list": [{}], "t\\u0069er" : 2}'])(
  'refuses the repeated key in %s',
  async (body) => {
    expect((await post(body)).error).toContain('"tier" is given twice');
  },
);

it.each([
  { a: { a: 1 }, list: [{ a: 1 }, { a: 2 }] },
  { a: 'a', b: '}{"a": 1, "a": 2} \\', c: ['a', 'a'] },
])('takes %j, where no object repeats a key', async (body) => {
  expect(await post(JSON.stringify(body))).toEqual({ body });
});
