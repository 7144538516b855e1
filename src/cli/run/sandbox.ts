import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Service, serve } from '../../app/serve.js';
import { readSettings } from '../../platform/settings.js';

export interface Sandbox {
  url: string | undefined;
  token: string;
}

/** Runs a Drover that knows only the simulator with these variables, and forgets its data afterwards. */
export async function withSandbox(
  simulatorVariables: Record<string, string>,
  use: (sandbox: Sandbox) => Promise<void>,
): Promise<void> {
  const dataDir = await mkdtemp(join(tmpdir(), 'drover-sandbox-'));
  const token = randomBytes(24).toString('base64url');
  // Nothing of the user's environment goes in, so this Drover cannot reach a real account or database.
  const env = {
    ...simulatorVariables,
    DROVER_ADMIN_TOKEN: token,
    DROVER_LOG_LEVEL: 'error',
    DROVER_POLL_INTERVAL: '400ms',
  };
  let service: Service | undefined;
  try {
    service = await serve(readSettings(env, { port: '0', dataDir }));
    await use({ url: service.url, token });
  } finally {
    await service?.stop();
    await rm(dataDir, { recursive: true, force: true });
  }
}

export const howToReach = ({ url, token }: Sandbox): string[] => [
  'The console, signed in:',
  `  ${url}/#token=${token}`,
  'The command line, in another terminal:',
  `  export DROVER_URL=${url}`,
  `  export DROVER_TOKEN=${token}`,
  '  drover clusters',
];
