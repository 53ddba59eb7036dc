#!/usr/bin/env node
// node bench/textures/by-eye.mjs [PNG...]: bytes and Butteraugli's 3-norm at the default settings, beside a fixed lambda.
// Without files, it takes the colour and grey images of the corpus. Needs `butteraugli_main`, of libjxl-devtools.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { shared, smelt, tempFolder } from '../../tests/web/workspace.mjs';

const corpus = path.join(shared, 'corpus/textures');
const given = process.argv.slice(2);
const images = given.length ? given : fs.readdirSync(corpus).filter((name) => /^(color|gray)-/.test(name)).map((name) => path.join(corpus, name));
const folder = tempFolder();
const [encoded, decoded] = ['a.ktx2', 'a.png'].map((name) => path.join(folder, name));

function measure(image, ...flags) {
  const { bytes } = smelt('texture', image, '-o', encoded, '--no-mipmaps', '--role', 'none', ...flags);
  smelt('texture', encoded, '-o', decoded);
  const text = execFileSync('butteraugli_main', [image, decoded], { encoding: 'utf8', stdio: 'pipe' });
  return [bytes, Number(text.match(/3-norm: (\S+)/)[1]).toFixed(2)];
}

console.log('| image | `auto`, bytes | 3-norm | `--rdo 1`, bytes | 3-norm |\n| --- | --- | --- | --- | --- |');
for (const image of images) console.log(`| ${[path.parse(image).name, ...measure(image), ...measure(image, '--rdo', '1')].join(' | ')} |`);
