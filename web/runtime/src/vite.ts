import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Plugin, ResolvedConfig, ViteDevServer } from 'vite';
import type { Manifest } from './manifest.js';
import { configIn, optionsModule } from './vite-options.js';
import { type CommandLine, findProgram, messageLogger, runProgram } from './vite-program.js';
import { forward } from './vite-proxy.js';
import { defaultTypesFile, followTypes, writeTypes } from './vite-types.js';

export interface SmeltOptions {
  /** The smelt project, relative to Vite's root. By default the root if it has a smelt.json, else `art`. */
  project?: string;
  /** The folder of the site that holds the assets. By default `smelt`. */
  folder?: string;
  /** As `--profile`. */
  profile?: string;
  /** As `--entry`: `vite build` ships only what these paths, globs or GUIDs reach. */
  entries?: string[];
  /** The program, if it is not `$SMELT_PROGRAM`, that of the package smelt-assets, or `smelt` on PATH. */
  program?: string;
  /** The file for the types of asset paths and clip names, relative to Vite's root, or `false` for none. */
  types?: string | false;
}

// Each loader must get the transcoder of its own version, so they come from the game's packages.
const TRANSCODERS = {
  '/basis/basis_transcoder.js': 'three/examples/jsm/libs/basis/basis_transcoder.js',
  '/basis/basis_transcoder.wasm': 'three/examples/jsm/libs/basis/basis_transcoder.wasm',
  '/pixi-ktx/libktx.js': 'pixi.js/transcoders/ktx/libktx.js',
  '/pixi-ktx/libktx.wasm': 'pixi.js/transcoders/ktx/libktx.wasm',
  '/babylon/basis_transcoder.js': '@babylonjs/core/assets/Basis/basis_transcoder.js',
  '/babylon/basis_transcoder.wasm': '@babylonjs/core/assets/Basis/basis_transcoder.wasm',
  '/babylon/meshopt_decoder.js': '@babylonjs/core/assets/meshopt/meshopt_decoder.js',
};

/** By their URLs, the files of those that are installed. */
function findTranscoders(root: string): Map<string, string> {
  const found = new Map<string, string>();
  for (let folder = root, last = ''; folder !== last; [last, folder] = [folder, path.dirname(folder)]) {
    for (const [url, name] of Object.entries(TRANSCODERS)) {
      const file = path.join(folder, 'node_modules', name);
      if (!found.has(url) && existsSync(file)) found.set(url, file);
    }
  }
  return found;
}

/** `vite dev` starts and proxies `smelt serve`; `vite build` runs `smelt build` and ships the transcoders. */
export default function smelt(options: SmeltOptions = {}): Plugin {
  const folder = path.posix.normalize(`/${options.folder ?? 'smelt'}/`).slice(1);
  if (!folder) throw new Error('[smelt] "folder" must name a folder below the site\'s root');
  let config: ResolvedConfig;
  let program: CommandLine;

  function run(command: string, flags: string[], onReport: Parameters<typeof runProgram>[2]): ReturnType<typeof runProgram> {
    const project = path.resolve(config.root, options.project ?? (existsSync(path.join(config.root, 'smelt.json')) ? '.' : 'art'));
    const entries = options.entries?.length ? ['--entry', ...options.entries] : [];
    return runProgram(program, [command, project, ...(options.profile ? ['--profile', options.profile] : []), ...entries, ...flags], onReport);
  }

  function typesFile(): string | undefined {
    const file = options.types ?? defaultTypesFile(config.root);
    return file ? path.resolve(config.root, file) : undefined;
  }

  function startServer(): Promise<{ target: URL; stop: () => Promise<void> }> {
    const logMessages = messageLogger(config.logger);
    return new Promise((resolve, reject) => {
      let target: URL | undefined;
      const { child, ended } = run('serve', ['--port', '0'], (report) => {
        if (report.url) resolve({ target: (target = new URL(report.url)), stop });
        if (target) logMessages(report);
        const what = report.baked?.length === 1 ? report.baked[0]?.path : `${report.built} assets`;
        if (report.built) config.logger.info(`[smelt] baked ${what}`, { timestamp: true });
      });
      const kill = (): void => void child.kill();
      process.once('exit', kill);
      const over = ended.catch((error: Error) => (target ? config.logger.error(`[smelt] ${error.message}`) : reject(error)));
      const stop = (): Promise<void> => {
        process.off('exit', kill);
        kill();
        return over;
      };
    });
  }

  async function configureServer(server: ViteDevServer): Promise<void> {
    const { target, stop } = await startServer();
    const types = typesFile();
    const stopTypes = types ? followTypes(types, target, (text) => config.logger.warn(`[smelt] ${text}`)) : undefined;
    // Every version of Vite closes its watcher when it stops or restarts, while not every one calls `server.close`.
    const close = server.watcher.close.bind(server.watcher);
    server.watcher.close = () => Promise.all([stopTypes?.(), close(), stop()]).then(() => {});
    const printUrls = server.printUrls;
    server.printUrls = () => {
      printUrls();
      config.logger.info(`  ➜  Inspector: ${target}`);
    };
    const prefix = config.base + folder;
    const transcoders = findTranscoders(config.root);
    server.middlewares.use((request, response, next) => {
      const url = request.originalUrl ?? request.url ?? '';
      if (!url.startsWith(prefix)) return next();
      const rest = url.slice(prefix.length - 1);
      const file = transcoders.get(rest);
      if (!file) return forward(request, response, target, rest, config.server.allowedHosts ?? []);
      response.writeHead(200, { 'content-type': file.endsWith('.js') ? 'text/javascript' : 'application/wasm' }).end(readFileSync(file));
    });
  }

  async function ship(outDir: string): Promise<void> {
    const output = path.join(outDir, folder);
    const logMessages = messageLogger(config.logger);
    await run('build', ['-o', output], (report) => {
      if (!report.ok) return;
      logMessages(report);
      config.logger.info(`[smelt] ${report.built} assets baked, ${report.cached} cached`);
    }).ended;
    const types = typesFile();
    if (types) writeTypes(types, JSON.parse(readFileSync(path.join(output, 'assets.manifest.json'), 'utf8')) as Manifest);
    for (const [url, file] of findTranscoders(config.root)) {
      mkdirSync(path.dirname(path.join(output, url)), { recursive: true });
      copyFileSync(file, path.join(output, url));
    }
  }

  return {
    ...optionsModule(folder, () => config),
    name: 'smelt',
    // Vite need not watch the cache, which has several files for each asset.
    config: () => ({ server: { watch: { ignored: ['**/.smelt/**'] } }, worker: { plugins: () => [optionsModule(folder, () => config)] } }),
    async configResolved(resolved) {
      config = resolved;
      program = await findProgram(config.root, options.program);
    },
    configureServer,
    async writeBundle({ dir }) {
      const { build } = configIn(this, config);
      if (!build.ssr) await ship(dir ?? path.resolve(config.root, build.outDir));
    },
  };
}
