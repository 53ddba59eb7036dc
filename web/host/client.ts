// The requests of src/cache/http_client.h.
import { WithBytes } from './calls.js';
import { type AwsKey, passwordFor, signatureHeaders } from './credentials.js';

// As HttpClient::Reply::End numbers them.
const WHOLE = 0;
const TOO_LONG = 1;
const TOO_SLOW = 2;
const TIMED_OUT = 3;
const BROKEN = 4;

interface Request {
  url: string;
  method: string;
  headers: string[];
  aws?: AwsKey;
  maxBytes: number;
  // In seconds.
  patience: number;
  timeToConnect: number;
  minBytesPerSecond: number;
}

export async function send(upload: Uint8Array, { method, aws, maxBytes, patience, timeToConnect, minBytesPerSecond, ...asked }: Request): Promise<WithBytes> {
  const url = new URL(asked.url);
  const headers = Object.fromEntries(asked.headers.map((line) => [line.slice(0, line.indexOf(':')).toLowerCase(), line.slice(line.indexOf(':') + 2)]));
  if (aws?.keyId) Object.assign(headers, signatureHeaders(method, url, headers, aws));
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const sent = request(url, { method, headers, ...(aws ? { auth: null } : url.username ? {} : { auth: passwordFor(url.hostname) }) });
  const reply = { end: WHOLE, cause: '', status: 0, modified: NaN, bucketRegion: '' };
  const pieces: Buffer[] = [];
  let size = 0;
  const started = performance.now();
  const isLate = (): boolean => (performance.now() - started) / 1000 > 2 * patience + (upload.length + size) / minBytesPerSecond;

  await new Promise<void>((resolve) => {
    const finish = (end: number, cause = ''): void => {
      clearTimeout(connecting);
      clearInterval(watching);
      if (reply.end === WHOLE) Object.assign(reply, { end, cause });
      if (end !== WHOLE) sent.destroy();
      resolve();
    };
    const timeOut = (): void => finish(TIMED_OUT, 'Timeout was reached');
    const breakOff = (error: Error & { code?: string }): void => finish(BROKEN, error.code ?? error.message);
    const connecting = setTimeout(() => sent.socket?.connecting && timeOut(), 1000 * timeToConnect);
    const watching = setInterval(() => isLate() && (size > 0 ? finish(TOO_SLOW) : timeOut()), 1000);
    sent.setTimeout(1000 * patience, timeOut).on('error', breakOff).on('response', (response) => {
      reply.status = response.statusCode ?? 0;
      reply.modified = Date.parse(response.headers['last-modified'] ?? '') / 1000;
      reply.bucketRegion = String(response.headers['x-amz-bucket-region'] ?? '');
      response.on('data', (piece: Buffer) => ((size += piece.length) > maxBytes ? finish(TOO_LONG) : pieces.push(piece)));
      response.on('error', breakOff).on('end', () => finish(WHOLE));
    }).end(method === 'GET' ? undefined : upload.slice());
  });
  return new WithBytes(reply, Buffer.concat(pieces));
}
