#!/usr/bin/env node
// node bench/textures/compare.mjs BASISU [--plots FOLDER]: quality, size and speed beside Basis Universal's encoder.
// BASISU is the path of that program, version 2.50. Needs a release build, `npm ci`, and the folder of real files and judges.
// Takes about ten minutes, nearly all of them the peer's.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { judge, program, shared } from '../../tests/web/workspace.mjs';
import { plot } from './plot.mjs';

const { values: options, positionals: [basisu] } = parseArgs({ allowPositionals: true, options: { plots: { type: 'string' } } });
if (!basisu) {
  console.error('usage: node bench/textures/compare.mjs BASISU [--plots FOLDER]');
  process.exit(2);
}

const corpus = path.join(shared, 'corpus/textures');
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function score(command) {
  const run = judge('ktx2-score.mjs', corpus, '--json', '--ext', command.includes('dds') ? 'dds' : 'ktx2', '--run', command);
  if (run.status !== 0) throw new Error(run.text);
  const { total, images } = JSON.parse(run.stdout);
  return { ...total, images };
}

const ours = (flags) => score(`${quoted(program)} texture {in} -o {out} --no-mipmaps --role none -j 1 ${flags}`);
const theirs = (flags) => score(`${quoted(basisu)} ${flags.includes('-dds') ? '' : '-ktx2'} -linear -no_multithreading ${flags} {in} -output_file {out}`);
const ourLevel = (level) => `--uastc-level ${level} --rdo 0 --zstd 0`;
const theirLevel = (level) => `-uastc -uastc_level ${level} -ktx2_no_zstandard`;
const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const cellsOf = (row) => [row.psnr.toFixed(2), row.bc7?.toFixed(2) ?? '', row.etc?.toFixed(2) ?? '', row.bpp.toFixed(3), row.mpix.toPrecision(3)];

/** Ours runs before and after the peer, so that a change in the machine's load touches both. */
function compare(name, ourFlags, theirFlags) {
  const before = ours(ourFlags);
  const peer = theirs(theirFlags);
  const smelt = { ...before, mpix: 2 / (1 / before.mpix + 1 / ours(ourFlags).mpix) };
  const worst = Math.min(...smelt.images.map((image, i) => image.psnr - peer.images[i].psnr));
  printRow(name, ...cellsOf(smelt), `${(smelt.mpix / peer.mpix).toPrecision(smelt.mpix < 100 * peer.mpix ? 2 : 3)}×`, worst.toFixed(2));
  printRow(`basisu \`${theirFlags}\``, ...cellsOf(peer), '', '');
  return { smelt, peer };
}

printRow('encoder', 'psnr', 'bc7', 'etc', 'bpp', 'Mpix/s', 'speed-up', 'worst image, dB');
printRow(...Array(8).fill('---'));
const level2 = compare('UASTC level 2', ourLevel(2), theirLevel(2));
const level4 = compare('UASTC level 4', ourLevel(4), theirLevel(3));
const usual = compare('UASTC `--rdo 1`', '--rdo 1', '-uastc -uastc_level 2 -uastc_rdo_l 1.0 -ktx2_zstandard_level 18');
const [, etc1s] = [64, 128, 255].map((q) => compare(`ETC1S ${q}`, `--format ktx2-etc1s --quality ${q}`, `-q ${q} -comp_level 4`));
compare('BC7 level 2', '--format dds --rdo 0', '-dds -dds_bc7e_scalar_level 2');
compare('BC7 level 0', '--format dds --rdo 0 --uastc-level 0', '-dds -dds_bc7f_level 1');

if (options.plots) {
  const [SMELT, PEER] = [{ colour: '#c8501e' }, { colour: '#33619e', dashed: true }];
  const [SMELT_ETC, PEER_ETC] = [{ colour: '#a07800' }, { colour: '#2c8268', dashed: true }];
  const measured = (label, row) => {
    printRow(label, ...cellsOf(row), '', '');
    return row;
  };
  const bySpeed = (label, row, apart) => ({ x: row.mpix, y: row.psnr, label, apart });
  const bySize = (label, row) => ({ x: row.bpp, y: row.psnr, label });
  const ourLevels = [0, 1, 2, 3, 4].map((level) => ({ 2: level2, 4: level4 })[level]?.smelt ?? measured(`UASTC level ${level}`, ours(ourLevel(level))));
  const theirLevels = [0, 1].map((level) => measured(`basisu level ${level}`, theirs(theirLevel(level)))).concat(level2.peer, level4.peer);
  fs.writeFileSync(path.join(options.plots, 'texture-speed.svg'), plot({
    title: 'Quality against speed, by level',
    xLabel: 'megapixels per CPU second',
    yLabel: 'PSNR, dB',
    series: [
      { name: 'smelt UASTC', ...SMELT, points: [...ourLevels.map((row, level) => bySpeed(level, row)), bySpeed('RDO', usual.smelt, true)] },
      { name: 'basisu UASTC', ...PEER, points: [...theirLevels.map((row, level) => bySpeed(level, row)), bySpeed('RDO', usual.peer, true)] },
      { name: 'smelt ETC1S', ...SMELT_ETC, points: [bySpeed('', etc1s.smelt)] },
      { name: 'basisu ETC1S', ...PEER_ETC, points: [bySpeed(1, measured('basisu ETC1S level 1', theirs('-q 128 -comp_level 1'))), bySpeed(4, etc1s.peer)] },
    ],
  }));

  // Size and quality do not depend on the machine, so the peer's slow settings come from the corpus's record of them.
  const { settings } = JSON.parse(fs.readFileSync(path.join(corpus, 'reference.json')));
  const recorded = (label, key) => bySize(label, settings[key].total);
  const lambdas = [0, 0.5, 1, 2, 4];
  const qualities = [64, 128, 255];
  fs.writeFileSync(path.join(options.plots, 'texture-size.svg'), plot({
    title: 'Quality against size, by RDO lambda and by ETC1S quality',
    xLabel: 'bits per pixel in the file',
    yLabel: 'PSNR, dB',
    series: [
      { name: 'smelt UASTC', ...SMELT, points: lambdas.map((lambda) => bySize(lambda, measured(`--rdo ${lambda}`, ours(`--rdo ${lambda}`)))) },
      { name: 'basisu UASTC', ...PEER, points: lambdas.map((lambda) => recorded(lambda, `uastc-l2-${lambda ? `rdo${lambda}-` : ''}zstd18`)) },
      { name: 'smelt ETC1S', ...SMELT_ETC, points: qualities.map((q) => bySize(q, measured(`--quality ${q}`, ours(`--format ktx2-etc1s --quality ${q}`)))) },
      { name: 'basisu ETC1S, level 1', ...PEER_ETC, points: qualities.map((q) => recorded(q, `etc1s-q${q}-c1`)) },
    ],
  }));
}
