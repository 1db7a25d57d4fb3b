// Collects what a service's process executes in each phase that Sleuth announces. See trials/service/coverage.py.
'use strict';

const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { Recorder } = require('./coverage.cjs');

const END = 'end';
const LAUNCHER = /[\\/](?:npm|npx|pnpm|yarn|corepack)(?:-cli)?(?:\.[cm]?js)?$/;

function watch(folder) {
  const own = join(folder, String(process.pid));
  const recorder = new Recorder();
  let phase = null;

  function enter(next) {
    if (next === phase || phase === END) return;
    recorder.end(phase);
    if (next === END) recorder.finish(own, folder);
    else recorder.begin(next, [next]);
    phase = next;
    writeFileSync(join(own, 'phase'), phase);
  }

  function follow(next) {
    try {
      enter(next ?? readFileSync(join(folder, 'phase'), 'utf8'));
    } catch {}
  }

  mkdirSync(own);
  follow();
  setInterval(follow, 10).unref();
  process.on('exit', () => follow(END));
}

try {
  const isOwn = require('node:worker_threads').isMainThread && !LAUNCHER.test(process.argv[1] ?? '');
  if (isOwn && process.env._SLEUTH_SERVING) watch(process.env._SLEUTH_SERVING);
} catch {}
