// Vite with smelt's plugin, on a page's folder and a temporary project.
import fs from 'node:fs';
import path from 'node:path';
import smelt from 'smelt-runtime/vite';
import { createServer } from 'vite';
import { checkout, program, tempFolder } from './workspace.mjs';

const cacheDir = tempFolder();

export const TEST_GAME = path.join(checkout, 'tests/web/game');

export const viteConfig = (root, project, more = {}) => ({
  root, cacheDir, configFile: false, logLevel: 'silent', plugins: [smelt({ project: project.folder, program, types: false })], ...more,
});

export async function startVite(root, project, more = {}) {
  const vite = await createServer(viteConfig(root, project, {
    // Vite's own watcher outlives a server that fails to start.
    server: { host: '127.0.0.1', port: 0, watch: { persistent: false } },
    // These are served as they are, which spares bundling them first.
    optimizeDeps: { noDiscovery: true, exclude: ['three'] },
    resolve: { alias: { 'pixi.js': path.join(checkout, 'node_modules/pixi.js/dist/pixi.min.mjs') } },
    ...more,
  }));
  await vite.listen();
  return { url: vite.resolvedUrls.local[0], close: () => vite.close() };
}

/** Options for `startVite` that swap in the oldest three.js and PixiJS that the runtime supports. */
export function engineAliases(version) {
  if (version !== 'oldest') return {};
  const installed = (file) => path.join(checkout, 'tests/web/node_modules', file);
  const alias = [
    { find: /^three$/, replacement: installed('three-oldest/build/three.module.js') }, { find: 'three/addons', replacement: installed('three-oldest/examples/jsm') },
    { find: 'pixi.js', replacement: installed('pixi-oldest/dist/pixi.min.mjs') },
  ];
  return { resolve: { alias } };
}

/** The ids of the processes that serve a project. */
export const serversOf = (project) => fs.readdirSync('/proc').map(Number).filter((pid) => {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(`serve\0${project.folder}\0`);
  } catch {
    return false;
  }
});
export const serverOf = (project) => serversOf(project)[0];

/** Whether each colour is within what lossy encoding changes of the one expected. */
export const looksLike = (colors, expected) => expected.every((color, i) => color.every((value, c) => c > 2 || Math.abs(value - colors[i]?.[c]) <= 12));
