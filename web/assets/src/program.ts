import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

function nativeProgram(): string | undefined {
  const name = process.platform === 'win32' ? 'smelt.exe' : 'smelt';
  try {
    return createRequire(import.meta.url).resolve(`smelt-assets-${process.platform}-${process.arch}/bin/${name}`);
  } catch {
    return undefined;
  }
}

/** The command line that starts smelt: the native program if its package is installed, or else the WebAssembly one. */
export function programCommand(): [program: string, ...args: string[]] {
  const native = process.env.SMELT_PROGRAM || nativeProgram();
  return native ? [native] : [process.execPath, fileURLToPath(new URL('../wasm/smelt.mjs', import.meta.url))];
}
