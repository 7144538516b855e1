import { homedir } from 'node:os';
import { join } from 'node:path';

export const DEFAULT_PORT = 7420;

export const defaultDataDir = (env: NodeJS.ProcessEnv): string =>
  env.DROVER_DATA_DIR || join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'drover');

export const adminTokenFile = (dataDir: string): string => join(dataDir, 'admin-token');
