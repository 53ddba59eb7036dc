// Passes requests from Vite's dev server on to `smelt serve`.
import { type IncomingMessage, type ServerResponse, request as send } from 'node:http';
import { isIP } from 'node:net';
import { posix } from 'node:path';
import { pipeline } from 'node:stream';

const isLoopback = (host: string): boolean => /^((::ffff:)?127\.\d+\.\d+\.\d+|::1|(.+\.)?localhost)$/.test(host);

function isAllowed(host: string, allowed: true | string[]): boolean {
  return allowed === true || isIP(host) > 0 || allowed.some((each) => (each.startsWith('.') ? `.${host}`.endsWith(each) : each === host));
}

function isForPlayers({ method }: IncomingMessage, path: string): boolean {
  let decoded: string;
  try {
    decoded = posix.normalize(decodeURIComponent(path.replace(/[?#].*/s, '')));
  } catch {
    return false;
  }
  return (method === 'GET' || method === 'HEAD') && (decoded === '/api/events' || !/^\/(api\/|\.|$)/.test(decoded));
}

/**
 * A request from this machine goes through as it is, for smelt to judge. With `vite --host` others come too, as from a
 * phone: they get the assets and the events, and nothing that shows or changes the sources.
 */
export function forward(request: IncomingMessage, response: ServerResponse, target: URL, path: string, allowedHosts: true | string[]): void {
  const authority = String(request.headers.host ?? request.headers[':authority'] ?? '');
  const host = authority.toLowerCase().replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
  // All the apps on localhost share their cookies, which smelt has no use for, and which can outgrow its limit on headers.
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith(':') && name !== 'cookie'));
  headers.host = authority;
  if (!isLoopback(host) || !isLoopback(request.socket.remoteAddress ?? '')) {
    if (!isAllowed(host, allowedHosts) || !isForPlayers(request, path)) {
      response.writeHead(403, { 'content-type': 'text/plain' }).end('Only the machine that runs Vite may use this route.\n');
      return;
    }
    if (request.headers.origin?.endsWith(`://${authority}`)) delete headers.origin;
    headers.host = target.host;
  }
  const upstream = send(target, { path, method: request.method, headers, agent: false }, (answer) => {
    // These belong to one connection, and HTTP/2 forbids them.
    for (const name of ['connection', 'keep-alive', 'transfer-encoding']) delete answer.headers[name];
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
  });
  upstream.on('error', (error) => (response.headersSent ? response.destroy() : response.writeHead(502).end(`smelt serve: ${error.message}\n`)));
  response.on('close', () => upstream.destroy());
  request.pipe(upstream);
}
