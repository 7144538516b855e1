import type sdk from 'ibm-cos-sdk';
import { messageOf } from '../../contract/errors.js';
import { type HttpRequest, MAX_PROVIDER_ANSWER_BYTES, type Tls, type Transport } from '../../platform/transport.js';

/** The SDK documents its request events, but its types leave these parts out. */
interface SdkRequest {
  httpRequest: Omit<sdk.HttpRequest, 'method' | 'headers' | 'body'> & {
    method: HttpRequest['method'];
    headers: Record<string, string | number>;
    body: string;
  };
  removeAllListeners(event: 'send'): void;
  onAsync(event: 'send', listener: (response: { error: unknown; data: unknown }, done: () => void) => void): void;
  emit(event: 'httpHeaders' | 'httpData' | 'httpDone', args?: unknown[]): void;
}

/** Has the SDK send what it has signed through Drover's transport, which knows the proxy and the private CA. */
export function sendThrough(s3: sdk.S3, transport: Transport, tls: Tls | undefined): sdk.S3 {
  const send = async (request: SdkRequest, response: object): Promise<void> => {
    const { method, endpoint, path, headers, body } = request.httpRequest;
    // The SDK adds Expect to a large upload without signing it, and the transport does not support it.
    const sent = Object.entries(headers).filter(([name]) => name !== 'Expect');
    const answer = await transport({
      method,
      url: new URL(endpoint.href).origin + path,
      headers: Object.fromEntries(sent.map(([name, value]) => [name.toLowerCase(), String(value)])),
      body: body || undefined,
      tls,
      maxBytes: MAX_PROVIDER_ANSWER_BYTES,
    });
    request.emit('httpHeaders', [answer.status, answer.headers, response]);
    request.emit('httpData', [Buffer.from(answer.body), response]);
    request.emit('httpDone');
  };
  (s3 as unknown as { customizeRequests(customize: (request: SdkRequest) => void): void }).customizeRequests(
    (request) => {
      request.removeAllListeners('send');
      request.onAsync('send', (response, done) => {
        Object.assign(response, { error: null, data: null });
        send(request, response).then(done, (error: unknown) => {
          response.error = Object.assign(new Error(messageOf(error)), { code: 'NetworkingError', retryable: true });
          done();
        });
      });
    },
  );
  return s3;
}
