import type { AWSError, S3 } from 'ibm-cos-sdk';
import { DroverError } from '../../contract/errors.js';
import { Cache } from '../../platform/cache.js';
import type { Runtime } from '../../platform/runtime.js';
import { redact } from '../../platform/secrets.js';
import { IamTokens } from '../../providers/ibm/client/iam.js';
import type { ArchiveSettings } from './archive-settings.js';
import { sendThrough } from './sdk-transport.js';

const LOCK_AGE_MS = 300_000;
const DEFAULT_RETENTION_MS = 365 * 86_400_000;

export interface StoredObject {
  key: string;
  version?: string;
}

/** `unknown`: the credentials may not read the bucket's Object Lock settings. */
export type Lock = 'none' | 'unknown' | 'enabled' | 'enabled-with-default';

const statusOf = (error: unknown): number | undefined => (error as Partial<AWSError>).statusCode;

/** The SDK wraps some errors, and gives others no message. */
function causeOf(error: unknown): string {
  const { code, message, originalError } = error as Partial<AWSError>;
  return [code, (originalError?.message ?? message)?.replace(/\.$/, '')].filter(Boolean).join(': ');
}

/** The archive's bucket. Nothing else knows the SDK, which is loaded at first use. */
export class Bucket {
  readonly name: string;
  private client: Promise<S3> | undefined;
  private readonly locks: Cache<Lock>;

  constructor(
    private readonly settings: ArchiveSettings,
    private readonly runtime: Runtime,
  ) {
    this.name = settings.bucket;
    this.locks = new Cache(runtime.clock);
  }

  async put(key: string, body: string): Promise<void> {
    const [lock, { retentionMs }] = [await this.lock(), this.settings];
    const retain = lock === 'enabled' || (lock !== 'none' && retentionMs !== undefined);
    const until = new Date(this.runtime.clock.now() + (retentionMs ?? DEFAULT_RETENTION_MS));
    const object = { Bucket: this.name, Key: key };
    await this.call(async (s3) => {
      try {
        const locking = retain && { ObjectLockMode: 'COMPLIANCE', ObjectLockRetainUntilDate: until };
        await s3.putObject({ ...object, Body: body, ContentType: 'application/x-ndjson', ...locking }).promise();
      } catch (error) {
        // A bucket with a retention policy refuses to overwrite what an earlier try has already stored.
        const there =
          statusOf(error) &&
          (await s3
            .getObject(object)
            .promise()
            .catch(() => undefined));
        if (!there || (there.Body as Buffer).toString() !== body) throw error;
      }
    });
  }

  async get({ key, version }: StoredObject): Promise<string> {
    const { Body } = await this.call((s3) =>
      s3.getObject({ Bucket: this.name, Key: key, VersionId: version }).promise(),
    );
    return (Body as Buffer).toString();
  }

  /** Object Lock protects versions, and lets a key be overwritten or hidden. So under it, every version is listed. */
  async list(prefix: string): Promise<StoredObject[]> {
    const found: StoredObject[] = [];
    const where = { Bucket: this.name, Prefix: prefix };
    const versioned = (await this.lock()).startsWith('enabled');
    await this.call(async (s3) => {
      for (let marks = {}, more = true; more;) {
        if (versioned) {
          const page = await s3.listObjectVersions({ ...where, ...marks }).promise();
          for (const { Key = '', VersionId } of page.Versions ?? []) found.push({ key: Key, version: VersionId });
          marks = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker };
          more = page.IsTruncated ?? false;
        } else {
          const page = await s3.listObjectsV2({ ...where, ...marks }).promise();
          for (const { Key = '' } of page.Contents ?? []) found.push({ key: Key });
          marks = { ContinuationToken: page.NextContinuationToken };
          more = page.IsTruncated ?? false;
        }
      }
    });
    return found;
  }

  /** Throws unless the bucket exists and can be listed. */
  async reach(): Promise<void> {
    await this.call((s3) => s3.listObjectsV2({ Bucket: this.name, MaxKeys: 1 }).promise());
    this.locks.forget(this.name);
  }

  lock(): Promise<Lock> {
    return this.locks.get(this.name, LOCK_AGE_MS, () =>
      this.call(async (s3): Promise<Lock> => {
        try {
          const { ObjectLockConfiguration: lock } = await s3
            .getObjectLockConfiguration({ Bucket: this.name })
            .promise();
          if (lock?.ObjectLockEnabled !== 'Enabled') return 'none';
          return lock.Rule?.DefaultRetention ? 'enabled-with-default' : 'enabled';
        } catch (error) {
          const { code, statusCode = 0 } = error as AWSError;
          if (code === 'AccessDenied') return 'unknown';
          if (code !== 'NoSuchBucket' && [400, 404, 405, 501].includes(statusCode)) return 'none';
          throw error;
        }
      }),
    );
  }

  private async call<Answer>(request: (s3: S3) => Promise<Answer>): Promise<Answer> {
    try {
      return await request(await (this.client ??= this.connect()));
    } catch (error) {
      this.locks.forget(this.name);
      // A new client asks IAM for a new token.
      if ([401, 403].includes(statusOf(error) ?? 0)) this.client = undefined;
      const message = `Could not use the bucket ${this.name} at ${this.settings.endpoint} (${causeOf(error)}).`;
      throw new DroverError('unavailable', 'ARCHIVE_UNAVAILABLE', redact(message));
    }
  }

  private async connect(): Promise<S3> {
    const { default: sdk } = await import('ibm-cos-sdk');
    const { endpoint, credentials, tls } = this.settings;
    const s3 = new sdk.S3({
      endpoint,
      // Any region will do for signing. Left out, it and the credentials would be taken from AWS variables.
      region: 'us-east-1',
      ...('apiKey' in credentials
        ? { tokenManager: tokenManager(new IamTokens(credentials, this.runtime)) }
        : credentials),
      s3ForcePathStyle: true,
      maxRetries: 1,
      maxRedirects: 0,
      logger: { log: () => undefined },
    });
    return sendThrough(s3, this.runtime.transport, tls);
  }
}

/** Gives the SDK its bearer tokens from Drover's own IAM client, which keeps them out of logs. */
function tokenManager(iam: IamTokens): object {
  let accessToken = '';
  return {
    getToken: () => ({ accessToken }),
    refreshToken: (_options: unknown, _force: unknown, done: (error?: unknown) => void) =>
      void iam.token().then((token) => {
        accessToken = token;
        done();
      }, done),
  };
}
