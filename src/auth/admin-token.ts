import { readFile, writeFile } from 'node:fs/promises';
import { inDataDirectory } from '../platform/data-directory.js';
import { adminTokenFile } from '../platform/local-files.js';
import { keepSecret } from '../platform/secrets.js';
import { badSetting, type Settings } from '../platform/settings.js';
import { randomToken } from './token-text.js';

/** DROVER_ADMIN_TOKEN, or else the token in the data directory, which is made at first start. */
export async function adminToken({ adminToken: given, dataDir }: Settings): Promise<string> {
  if (given) return given;
  const file = adminTokenFile(dataDir);
  const token = await inDataDirectory(dataDir, async () => {
    await writeFile(file, `${randomToken()}\n`, { flag: 'wx', mode: 0o600 }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EEXIST') throw error;
    });
    return (await readFile(file, 'utf8')).trim();
  });
  if (!token) throw badSetting(file, 'is empty. Delete it to have a new token made');
  return keepSecret(token);
}
