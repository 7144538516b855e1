import { join } from 'node:path';
import { eventually, findProgram, freePort } from './processes.js';
import { writeJson } from './ops.js';

/** Starts SeaweedFS as a real S3 server, on loopback, that checks signatures. */
export async function startSeaweed(scope, { accessKeyId, secretAccessKey }) {
  const directory = scope.directory();
  const flags = {
    dir: directory,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.telemetry': false,
    'master.volumeSizeLimitMB': 16,
    'volume.max': 32,
    'filer.localSocket': join(directory, 'filer.sock'),
    s3: true,
    's3.localSocket': join(directory, 's3.sock'),
    's3.port.iceberg': 0,
    's3.config': writeJson(scope, {
      identities: [
        {
          name: 'drover',
          credentials: [{ accessKey: accessKeyId, secretKey: secretAccessKey }],
          actions: ['Admin', 'Read', 'Write', 'List'],
        },
      ],
    }),
  };
  for (const part of ['master', 'volume', 'filer', 's3']) {
    for (const port of ['port', 'port.grpc']) flags[`${part}.${port}`] = await freePort();
  }
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const server = scope.spawn(findProgram('weed'), ['server', ...args], { cwd: directory, env: { HOME: directory } });
  const endpoint = `http://127.0.0.1:${flags['s3.port']}`;
  // On loading, the SDK logs in with any credentials that it finds in the home directory.
  process.env.HOME = directory;
  const { default: sdk } = await import('ibm-cos-sdk');
  const s3 = new sdk.S3({ endpoint, accessKeyId, secretAccessKey, region: 'us-east-1', s3ForcePathStyle: true });
  await eventually(() => s3.listBuckets().promise()).catch((cause) => {
    throw new Error(`SeaweedFS did not start:\n${server.stderr.slice(-2000)}`, { cause });
  });
  return { endpoint, s3, server };
}
