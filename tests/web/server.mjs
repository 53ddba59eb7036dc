// `smelt serve` and `smelt build --watch`, running on a temporary project.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { program, tempFolder, until } from './workspace.mjs';

export { until };

const drafts = tempFolder();

/** A temporary folder with these files, of which objects are written as JSON. No build sees half of a `write`. */
export function makeProject(files = {}, folder = tempFolder()) {
  const project = {
    folder,
    at: (name) => path.join(folder, name),
    text: (name) => fs.readFileSync(project.at(name), 'utf8'),
    json: (name) => JSON.parse(project.text(name)),
    write(name, content) {
      fs.mkdirSync(path.dirname(project.at(name)), { recursive: true });
      const draft = path.join(drafts, 'draft');
      fs.writeFileSync(draft, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2));
      fs.renameSync(draft, project.at(name));
    },
  };
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  return project;
}

/** Runs `change` while that process stands still, so that it finds all of the change done, and writes nothing meanwhile. */
export async function whilePaused(pid, change) {
  const isStill = (thread) => {
    try {
      return /\) T /.test(fs.readFileSync(`/proc/${pid}/task/${thread}/stat`, 'utf8'));
    } catch {
      return false; // it has just ended
    }
  };
  process.kill(pid, 'SIGSTOP');
  try {
    await until(() => fs.readdirSync(`/proc/${pid}/task`).every(isStill), 'the process to pause');
    return change();
  } finally {
    process.kill(pid, 'SIGCONT');
  }
}

/** Starts smelt with `--json`. `reports` collects its lines, and `stop` resolves with its exit status. */
export function startSmelt(...args) {
  const child = spawn(program, [...args, '--json'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const reports = [];
  createInterface(child.stdout).on('line', (line) => reports.push(JSON.parse(line)));
  const kill = () => child.kill();
  // Ahead of the removal of its folder.
  process.prependListener('exit', kill);
  return {
    reports,
    pid: child.pid,
    stop: async () => {
      process.off('exit', kill);
      kill();
      return (await closed)[0];
    },
  };
}

/** Sends the target exactly as given, which fetch would tidy. */
export function request(base, target, { method = 'GET', headers = {}, body } = {}) {
  return new Promise((resolve, reject) => {
    http.request(base, { path: target, method, headers, agent: false }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk)).on('error', reject).on('end', () => {
        const bytes = Buffer.concat(chunks);
        resolve({ status: response.statusCode, headers: response.headers, bytes, json: () => JSON.parse(bytes) });
      });
    }).on('error', reject).end(body);
  });
}

/** Resolves once the stream is open. `named(name)` lists the data of those events so far. */
export function openEvents(base, target = '/api/events') {
  return new Promise((resolve, reject) => {
    const sent = http.get(base, { path: target, agent: false }, (response) => {
      const events = [];
      let name;
      createInterface(response).on('error', () => {}).on('line', (line) => {
        if (line.startsWith('event: ')) name = line.slice(7);
        if (line.startsWith('data: ')) events.push({ name, data: JSON.parse(line.slice(6)) });
      });
      const named = (wanted) => events.filter((event) => event.name === wanted).map((event) => event.data);
      const invalidated = () => named('invalidate-assets').flatMap(({ items }) => items.map((item) => item.path));
      resolve({ status: response.statusCode, events, named, invalidated, close: () => sent.destroy() });
    }).on('error', reject);
  });
}

export async function startServer(project, ...flags) {
  const running = startSmelt('serve', project.folder, ...(flags.includes('--port') ? [] : ['--port', '0']), ...flags);
  const { url, messages } = await until(() => running.reports[0]);
  if (!url) {
    await running.stop();
    throw new Error(JSON.stringify(messages));
  }
  const server = {
    ...running,
    url,
    get: (target, headers) => request(url, target, { headers }),
    post: (target, body, headers) => request(url, target, { method: 'POST', headers, body: typeof body === 'string' ? body : JSON.stringify(body) }),
    manifest: async () => (await server.get('/assets.manifest.json')).json(),
    entry: async (name) => (await server.manifest()).assets.find((entry) => entry.path === name),
    events: () => openEvents(url),
  };
  return server;
}

/** For one test: a project, and its server once no build has anything left to do. */
export async function served(t, files, ...flags) {
  const project = makeProject(files);
  const server = await startServer(project, ...flags);
  t.after(server.stop);
  // The manifest may be answered before the first build has been told of.
  await until(() => server.reports[1], 'the first build');
  return { project, server };
}

export const escapePath = (name) => name.split('/').map(encodeURIComponent).join('/');
