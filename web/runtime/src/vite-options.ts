// The module `virtual:smelt`, which tells a game where its assets are.
import { posix } from 'node:path';
import type { Plugin, ResolvedConfig } from 'vite';

const VIRTUAL = 'virtual:smelt';
const BASE_URL = '__SMELT_BASE_URL__';

/** Environments may share one plugin, and each has a configuration of its own. Vite 5 has no environments. */
export const configIn = (context: unknown, only: ResolvedConfig): ResolvedConfig =>
  (context as { environment?: { config: ResolvedConfig } }).environment?.config ?? only;

/** Code for the URL of the script that it is in. */
function ownUrl(format: string, fileName: string): string {
  if (format === 'es') return 'import.meta.url';
  if (format === 'system') return 'module.meta.url';
  // A page may load a classic script as a module, for which there is no current script.
  const script = `document.currentScript || document.querySelector(${JSON.stringify(`script[src$="${posix.basename(fileName)}"]`)})`;
  return `typeof document === 'undefined' ? location.href : (${script} || {}).src || document.baseURI`;
}

/** A worker's bundle has plugins of its own, so this one stands apart. */
export function optionsModule(folder: string, mainConfig: () => ResolvedConfig): Plugin {
  return {
    name: 'smelt:options',
    resolveId: (id) => (id === VIRTUAL ? `\0${VIRTUAL}` : undefined),
    load(id) {
      if (id !== `\0${VIRTUAL}`) return undefined;
      const { base, command } = configIn(this, mainConfig());
      return `export default { baseUrl: ${base === './' ? BASE_URL : JSON.stringify(base + folder)}, live: ${command === 'serve'} };`;
    },
    // With a relative base, pages at any depth find the site's root from where their scripts are.
    renderChunk(code, { fileName }, { format }) {
      if (!code.includes(BASE_URL)) return null;
      const way = `${posix.relative(posix.dirname(`/${fileName}`), `/${folder}`) || '.'}/`;
      return { code: code.replaceAll(BASE_URL, () => `new URL(${JSON.stringify(way)}, ${ownUrl(format, fileName)}).href`), map: null };
    },
  };
}
