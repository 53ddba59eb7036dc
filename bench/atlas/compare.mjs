#!/usr/bin/env node
// node bench/atlas/compare.mjs [--large]: packs the same sprites with smelt and with maxrects-packer, on one thread.
// --large adds 5,000 sprites on one page, which takes the peer minutes.
// Needs `npm ci`, and the target pack_sprites of a build configured with -DSMELT_BENCH=ON.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { MaxRectsPacker } from 'maxrects-packer/dist/maxrects-packer.mjs';
import { program } from '../../tests/web/workspace.mjs';

const PADDING = 2;
// The count, the page size, and whether sprites may turn.
const CASES = [[5000, 1024, false], [5000, 4096, false], [5000, 4096, true], [100, 2048, false]];
const withLarge = process.argv.includes('--large');

let state = 1;
function between(least, most) {
  state = state * 48271 % 2147483647;
  return least + state % (most - least + 1);
}

const KINDS = {
  'even, 8 to 64': () => [between(8, 64), between(8, 64)],
  'mostly small, up to 256': () => (between(1, 20) > 1 ? [between(4, 32), between(4, 32)] : [between(32, 256), between(32, 256)]),
  'strips': () => (between(0, 1) ? [between(4, 16), between(32, 128)] : [between(32, 128), between(4, 16)]),
};

function packWithSmelt(sizes, pageSize, rotate) {
  const input = sizes.map((size) => size.join(' ')).join('\n');
  const output = execFileSync(path.join(path.dirname(program), 'pack_sprites'), [`${pageSize}`, `${+rotate}`], { input, encoding: 'utf8' });
  return output.split(' ').map(Number);
}

function packWithPeer(sizes, pageSize, rotate) {
  const start = process.cpuUsage();
  const packer = new MaxRectsPacker(pageSize, pageSize, PADDING, { smart: true, pot: false, square: false, allowRotation: rotate });
  packer.addArray(sizes.map(([width, height]) => ({ width, height })));
  const { user, system } = process.cpuUsage(start);
  return [packer.bins.length, packer.bins.reduce((area, bin) => area + bin.width * bin.height, 0), (user + system) / 1e6];
}

console.log('| sprites | page | rotation | smelt: pages, fill, seconds | maxrects-packer |\n| --- | --- | --- | --- | --- |');
for (const [kind, makeSize] of Object.entries(KINDS)) {
  for (const [count, pageSize, rotate] of CASES) {
    const sizes = Array.from({ length: count }, makeSize);
    if (pageSize === 4096 && !withLarge) continue;
    const used = sizes.reduce((area, [width, height]) => area + width * height, 0);
    const cells = [packWithSmelt, packWithPeer].map((pack) => {
      const [pages, area, seconds] = pack(sizes, pageSize, rotate);
      return `${pages}, ${(100 * used / area).toFixed(1)}%, ${seconds.toFixed(3)}`;
    });
    console.log(`| ${count} ${kind} | ${pageSize} | ${rotate ? 'yes' : 'no'} | ${cells.join(' | ')} |`);
  }
}
