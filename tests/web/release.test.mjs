import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { commandNames, flagsOf } from './help.mjs';
import { checkout, tempFolder } from './workspace.mjs';

const prefix = tempFolder();
execFileSync('cmake', ['--install', path.join(checkout, 'build/release'), '--prefix', prefix, '--component', 'program']);
const installed = (name) => path.join(prefix, name);

test('the installed program builds the installed example, and has the version of the runtime', () => {
  const run = (...words) => execFileSync(installed('bin/smelt'), words, { encoding: 'utf8' });
  assert.equal(JSON.parse(run('build', installed('share/doc/smelt/examples/lighthouse'), '--json')).built, 10);
  assert.equal(run('--version').trim(), `smelt ${JSON.parse(fs.readFileSync(path.join(checkout, 'web/runtime/package.json'))).version}`);
  assert.ok(fs.existsSync(installed('share/smelt/schemas/project.schema.json')));
});

test('the man page sets without a warning, and has every flag', () => {
  const { stdout, stderr } = spawnSync('groff', ['-man', '-Tascii', '-P-cbou', '-ww', installed('share/man/man1/smelt.1')], { encoding: 'utf8' });
  assert.equal(stderr, '');
  for (const command of commandNames()) {
    assert.ok(stdout.includes(`smelt ${command}\n`), command);
    for (const flag of flagsOf(command)) assert.ok(stdout.includes(flag), flag);
  }
});

test('bash completes commands, flags and choices', () => {
  const complete = (...words) => execFileSync('bash', ['-c',
    'source "$0"; COMP_WORDS=(smelt "$@"); COMP_CWORD=$#; _smelt smelt "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"',
    installed('share/bash-completion/completions/smelt'), ...words], { encoding: 'utf8' }).trim();
  assert.equal(complete('un'), 'unpack unreal');
  assert.equal(complete('retarget', '--root'), '--root-motion --root-scale');
  assert.equal(complete('retarget', '--ik', ''), 'none legs hands');
  assert.equal(complete('cache', 'v'), 'verify');
});
