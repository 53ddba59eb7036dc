// node packaging/pack.mjs TARGET LICENCES: packs what scripts/release has built into build/packages.
// A native target gives an archive and the npm package of its platform, and `wasm` the npm packages that serve all.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const PLATFORMS = {
  'linux-x64': { os: ['linux'], cpu: ['x64'], libc: ['glibc'] },
  'linux-arm64': { os: ['linux'], cpu: ['arm64'], libc: ['glibc'] },
  'windows-x64': { os: ['win32'], cpu: ['x64'] },
};

const [target, licences] = process.argv.slice(2);
const packages = path.resolve('build/packages');
const main = JSON.parse(fs.readFileSync('web/assets/package.json', 'utf8'));
const nameOf = ({ os, cpu }) => `${main.name}-${os[0]}-${cpu[0]}`;
const folder = path.join('build', target, `smelt-${main.version}-${target}`);

const add = (from, to = from) => fs.cpSync(from, path.join(folder, to), { recursive: true, dereference: true });
const run = (program, args, cwd) => execFileSync(program, args, { cwd, stdio: ['ignore', 'inherit', 'inherit'] });

function npmPack(manifest) {
  fs.writeFileSync(path.join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  run('npm', ['pack', '--pack-destination', packages, '--loglevel=error'], folder);
}

fs.rmSync(folder, { recursive: true, force: true });
fs.mkdirSync(packages, { recursive: true });
add('LICENSE');
add(licences, 'licences');
add('packaging/copyright', 'licences/README');
// Debian's notices name these in place of repeating them.
for (const name of ['Apache-2.0', 'MPL-2.0', 'GPL-3', 'LGPL-2', 'BSD', 'CC0-1.0']) add(`/usr/share/common-licenses/${name}`, `licences/texts/${name}`);
for (const name of ['three', 'preact']) add(`node_modules/${name}/LICENSE`, `licences/${name}`);
fs.copyFileSync(path.join(licences, '../lame-source.tar.xz'), path.join(packages, 'lame-source.tar.xz'));

if (target === 'wasm') {
  for (const name of ['smelt.mjs', 'smelt.wasm', 'smelt-browser.mjs', 'pages']) add(`build/wasm/bin/${name}`, `wasm/${name}`);
  run('node_modules/.bin/tsc', ['-p', 'web/assets']);
  for (const name of ['dist', 'README.md']) add(`web/assets/${name}`, name);
  for (const name of ['docs', 'schemas']) add(name);
  npmPack({ ...main, optionalDependencies: Object.fromEntries(Object.values(PLATFORMS).map((platform) => [nameOf(platform), main.version])) });
  run('npm', ['pack', '--workspace', 'smelt-runtime', '--pack-destination', packages, '--loglevel=error']);
} else {
  const isWindows = target === 'windows-x64';
  for (const name of isWindows ? ['bin/smelt.exe', 'bin/smelt.dll', 'lib/libsmelt.dll.a'] : ['bin/smelt', 'lib/libsmelt.so']) add(`build/${target}/${name}`, name);
  for (const name of ['include/smelt/smelt.h', 'docs', 'schemas', 'README.md']) add(name);
  const archive = path.join(packages, `${path.basename(folder)}.${isWindows ? 'zip' : 'tar.gz'}`);
  fs.rmSync(archive, { force: true });
  run(isWindows ? 'zip' : 'tar', [isWindows ? '-qr' : '-czf', archive, path.basename(folder)], path.dirname(folder));
  const { version, license } = main;
  const files = [`bin/smelt${isWindows ? '.exe' : ''}`, 'licences'];
  fs.rmSync(path.join(folder, 'README.md'));
  npmPack({ name: nameOf(PLATFORMS[target]), version, description: `The native program of ${main.name} for ${target}`, license, ...PLATFORMS[target], files, preferUnplugged: true });
}
