import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Agent, fetch } from 'undici';

/** Returns why the kubelet refuses these flags, if it does. It never starts, because its config file is missing. */
export function refusalOf(kubelet, flags) {
  const args = [...flags.map((flag) => `--${flag}`), '--config=/dev/null/missing.yaml'];
  const { stderr, error } = spawnSync(kubelet, args, { encoding: 'utf8', timeout: 60_000 });
  if (error) throw error;
  return stderr.includes('failed to load kubelet config file') ? undefined : (/err=.*/.exec(stderr)?.[0] ?? stderr);
}

export const gatesInHelp = (help) => [...help.matchAll(/^\s+(\w+)=true\|false \(/gm)].map(([, name]) => name);

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** The help hides GA and deprecated gates. From 1.26 on, a scheduler names them all in its metrics, and needs no cluster for that. */
export async function gatesInMetrics(bin) {
  const port = await freePort();
  const args = [
    '--master=http://127.0.0.1:1',
    '--leader-elect=false',
    '--bind-address=127.0.0.1',
    `--secure-port=${port}`,
    '--authorization-always-allow-paths=/metrics',
  ];
  const scheduler = spawn(join(bin, 'kube-scheduler'), args, { stdio: 'ignore', env: {} });
  // The scheduler makes up a certificate each time it starts.
  const dispatcher = new Agent({ connect: { rejectUnauthorized: false } });
  try {
    for (let tries = 0; tries < 150; tries += 1) {
      await setTimeout(200);
      const answer = await fetch(`https://127.0.0.1:${port}/metrics`, { dispatcher }).catch(() => undefined);
      if (!answer?.ok) continue;
      return [...(await answer.text()).matchAll(/^kubernetes_feature_enabled\{name="(\w+)"/gm)].map(([, name]) => name);
    }
    throw new Error(`The scheduler in ${bin} served no metrics.`);
  } finally {
    scheduler.kill('SIGKILL');
    await dispatcher.close();
  }
}

/** Returns those of the named gates that the kubelet knows, each with the values that it takes. */
export function gatesOf(kubelet, names) {
  const gates = new Map();
  const known = new Set(names);
  for (const value of [true, false]) {
    const taken = new Set(known);
    const ask = () => refusalOf(kubelet, [`feature-gates=${[...taken].map((name) => `${name}=${value}`).join()}`]);
    for (let refusal = ask(); refusal; refusal = ask()) {
      const [, unknown, locked] = /unrecognized feature gate: (\w+)|cannot set feature gate (\w+)/.exec(refusal) ?? [];
      if (!taken.delete(unknown ?? locked)) throw new Error(refusal);
      known.delete(unknown);
    }
    for (const name of taken) gates.set(name, [...(gates.get(name) ?? []), value]);
  }
  return gates;
}
