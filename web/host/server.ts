// The sockets of src/server/node/http_server.cpp.
import { once } from 'node:events';
import type http from 'node:http';
import type { AddressInfo } from 'node:net';
import { unescape } from 'node:querystring';
import { WithBytes } from './calls.js';

// As BodyFault numbers them.
const FORM = 0;
const TOO_LARGE = 2;
const WRITE_TIMEOUT = 60_000;

const requests: WithBytes[] = [];
const takers: ((request: WithBytes) => void)[] = [];
const responses = new Map<number, http.ServerResponse>();
let lastId = 0;

async function readBody(request: http.IncomingMessage, maxBytes: number): Promise<Buffer | number> {
  if (request.headers['content-type']?.startsWith('multipart/form-data')) return FORM;
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((size += piece.length) > maxBytes) return TOO_LARGE;
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

async function enqueue(request: http.IncomingMessage, response: http.ServerResponse, maxBodyBytes: number): Promise<void> {
  const body = request.method === 'POST' ? await readBody(request, maxBodyBytes) : Buffer.alloc(0);
  request.resume();
  const [, target = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(request.url ?? '') ?? [];
  responses.set(++lastId, response);
  const taken = new WithBytes({
    id: lastId,
    method: request.method,
    path: unescape(target),
    query: Object.fromEntries([...new URLSearchParams(query)].reverse()),
    headers: Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)])),
    fault: typeof body === 'number' ? body : null,
  }, typeof body === 'number' ? new Uint8Array() : body);
  (takers.pop() ?? requests.push.bind(requests))(taken);
}

export async function listen(_: Uint8Array, host: string, port: number, maxBodyBytes: number): Promise<number> {
  const { createServer } = await import('node:http');
  const server = createServer({ maxHeaderSize: 1 << 16 }, (request, response) => {
    enqueue(request, response, maxBodyBytes).catch(() => response.destroy());
  });
  await once(server.listen(port, host), 'listening');
  return (server.address() as AddressInfo).port;
}

export const takeRequest = (): WithBytes | Promise<WithBytes> => requests.shift() ?? new Promise((resolve) => takers.push(resolve));

export function startReply(_: Uint8Array, id: number, status: number, headers: Record<string, string>): void {
  responses.get(id)!.writeHead(status, headers).flushHeaders();
}

/** Resolves to whether the client is still there. */
export function writeReply(bytes: Uint8Array, id: number): boolean | Promise<boolean> {
  const response = responses.get(id)!;
  if (response.destroyed || bytes.length === 0 || response.write(bytes.slice())) return !response.destroyed;
  return new Promise((resolve) => {
    const timer = setTimeout(() => response.destroy(), WRITE_TIMEOUT);
    const settle = (): void => {
      clearTimeout(timer);
      resolve(!response.off('drain', settle).off('close', settle).destroyed);
    };
    response.on('drain', settle).on('close', settle);
  });
}

export function endReply(_: Uint8Array, id: number, isWhole: boolean): void {
  responses.get(id)![isWhole ? 'end' : 'destroy']();
  responses.delete(id);
}
