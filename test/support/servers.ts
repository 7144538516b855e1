import { execFileSync } from 'node:child_process';
import { chownSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { eventually, findProgram, freePort } from './processes.js';

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

export async function query(url, statement, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(statement, values)).rows;
  } finally {
    await client.end();
  }
}

export async function startPostgres(scope) {
  const [data, port, user] = [scope.directory(), await freePort(), unprivileged()];
  const bin = dirname(realpathSync(findProgram('initdb')));
  if (user.uid) chownSync(data, user.uid, user.gid);
  execFileSync(join(bin, 'initdb'), ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C', '-N'], {
    ...user,
    cwd: data,
  });
  const urlOf = (database) => `postgresql://postgres@127.0.0.1:${port}/${database}`;
  let databases = 0;
  const server = {
    url: urlOf('postgres'),
    async start() {
      const args = ['-D', data, '-p', String(port), '-h', '127.0.0.1', '-k', ''];
      server.process = scope.spawn(join(bin, 'postgres'), args, { ...user, cwd: data, stopWith: 'SIGQUIT' });
      await eventually(() => query(server.url, 'SELECT 1'));
    },
    async newDatabase() {
      const name = `test_${(databases += 1)}`;
      await query(server.url, `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
  };
  await server.start();
  return server;
}

export async function startRedis(scope) {
  const port = await freePort();
  const server = {
    url: `redis://127.0.0.1:${port}`,
    async start() {
      const args = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', '--dir', scope.directory()];
      server.process = scope.spawn(findProgram('redis-server'), args);
      await eventually(() => server.process.stdout.includes('Ready to accept'));
    },
  };
  await server.start();
  return server;
}
