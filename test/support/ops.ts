import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

/** This text holds a formula, a new table row, a terminal escape, a Slack mention, a link and HTML. */
export const HOSTILE = '=1+1\n| row |\u001b[31m <!channel> [link](https://example.com) <img src=x>';

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

export function writeJson(scope, content) {
  const file = join(scope.directory(), 'settings.json');
  writeFileSync(file, JSON.stringify(content));
  return file;
}

/** Starts a server on loopback that keeps what it was sent. `answer` gives a status, or `{ status, headers, body }`. */
export async function startReceiver(scope, answer = () => 200) {
  const receiver = { requests: [], answer };
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    const given = await receiver.answer(request);
    const reply = typeof given === 'number' ? { status: given } : given;
    receiver.requests.push({ ...request, status: reply.status });
    response.writeHead(reply.status, reply.headers).end(reply.body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  scope.defer(() => server.close().closeAllConnections());
  receiver.url = `http://127.0.0.1:${server.address().port}`;
  return receiver;
}
