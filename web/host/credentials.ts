// The two ways in which a request to a remote cache says who sends it, which libcurl knows by itself.
import { createHash, createHmac } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export interface AwsKey {
  region: string;
  keyId: string;
  secret: string;
}

/** AWS Signature Version 4, for a URL without a query. The headers have lower-case names, and hold the body's hash. */
export function signatureHeaders(method: string, url: URL, headers: Record<string, string>, { region, keyId, secret }: AwsKey): Record<string, string> {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  const signed: Record<string, string> = { ...headers, host: url.host, 'x-amz-date': time };
  const names = Object.keys(signed).sort();
  const canonical = [method, url.pathname, '', ...names.map((name) => `${name}:${signed[name]}`), '', names.join(';'), headers['x-amz-content-sha256']];
  const scope = [time.slice(0, 8), region, 's3', 'aws4_request'];
  const statement = ['AWS4-HMAC-SHA256', time, scope.join('/'), createHash('sha256').update(canonical.join('\n')).digest('hex')];
  const signature = [...scope, statement.join('\n')].reduce<Buffer>((key, text) => createHmac('sha256', key).update(text).digest(), Buffer.from(`AWS4${secret}`));
  return {
    'x-amz-date': time,
    authorization: `AWS4-HMAC-SHA256 Credential=${keyId}/${scope.join('/')}, SignedHeaders=${names.join(';')}, Signature=${signature.toString('hex')}`,
  };
}

/** "user:password" from ~/.netrc. */
export function passwordFor(host: string): string | undefined {
  const file = path.join(os.homedir(), '.netrc');
  const words = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').replace(/^\s*#.*/gm, '').match(/\S+/g) ?? [] : [];
  const entries: Record<string, string | undefined>[] = [];
  for (let word; (word = words.shift());) {
    if (word === 'machine' || word === 'default') entries.push({});
    if (word !== 'default') Object.assign(entries.at(-1) ?? {}, { [word]: words.shift() });
  }
  const entry = entries.find(({ machine }) => machine === undefined || machine.toLowerCase() === host);
  return entry?.login && `${entry.login}:${entry.password ?? ''}`;
}
