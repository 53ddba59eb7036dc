#!/usr/bin/env node
// node bench/textures/scaling.mjs [SIDE]: two threads against two processes, and peak memory, on one large image
// with mips (8192 a side unless given). Needs GNU time, and two idle cores.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { PNG } from 'pngjs';
import { program, shared, tempFolder } from '../../tests/web/workspace.mjs';

const TILE = 1024;
const side = Number(process.argv[2] ?? 8192);
const folder = tempFolder();

/** Real textures as tiles, each rolled by its own amount so that no block repeats. */
function makeImage() {
  const tiles = ['color-ground', 'color-painted-plane', 'normal-rock', 'orm-leaves', 'alpha-explosion']
    .map((name) => PNG.sync.read(fs.readFileSync(path.join(shared, `corpus/textures/${name}.png`))));
  const image = new PNG({ width: side, height: side });
  for (let y = 0; y < side; y++) {
    for (let column = 0; column < side / TILE; column++) {
      const from = 4 * TILE * ((y + 37 * column) % TILE);
      tiles[(column + 3 * Math.floor(y / TILE)) % tiles.length].data.copy(image.data, 4 * (y * side + column * TILE), from, from + 4 * TILE);
    }
  }
  const file = path.join(folder, 'large.png');
  fs.writeFileSync(file, PNG.sync.write(image, { deflateLevel: 1, deflateStrategy: 0, filterType: 4 }));
  return file;
}

async function bake(input, output, threads, flags) {
  const command = [program, 'texture', input, '-o', path.join(folder, output), '--max-size', side, '-j', threads, '-q', ...flags];
  const { stderr } = await promisify(execFile)('/usr/bin/time', ['-f', '%e %M', ...command.map(String)]);
  const [seconds, kilobytes] = stderr.split(' ').map(Number);
  return { seconds, mebibytes: kilobytes / 1024 };
}

/** The quicker of two runs, since the first to touch so much memory pays for it. */
async function best(run) {
  const [first, second] = [await run(), await run()];
  return first.seconds < second.seconds ? first : second;
}

const input = makeImage();
console.log('| settings | two threads, s | each of two processes, s | throughput | peak memory, MiB |\n| --- | --- | --- | --- | --- |');
for (const flags of [[], ['--rdo', '1'], ['--rdo', '0', '--zstd', '0'], ['--format', 'ktx2-etc1s'], ['--format', 'ktx2-bc'], ['--format', 'ktx2-bc', '--rdo', '0', '--zstd', '0']]) {
  const threaded = await best(() => bake(input, 'a.ktx2', 2, flags));
  const { seconds: each } = await best(async () => {
    const apart = await Promise.all(['b.ktx2', 'c.ktx2'].map((output) => bake(input, output, 1, flags)));
    return { seconds: (apart[0].seconds + apart[1].seconds) / 2 };
  });
  if (!fs.readFileSync(path.join(folder, 'a.ktx2')).equals(fs.readFileSync(path.join(folder, 'b.ktx2')))) throw new Error('the bytes differ');
  const share = `${(100 * each / (2 * threaded.seconds)).toFixed(0)}%`;
  console.log(`| ${[flags.join(' ') || 'the default', threaded.seconds, each.toFixed(2), share, threaded.mebibytes.toFixed(0)].join(' | ')} |`);
}
