// Vitest 4 starts a worker only when a test is due, which takes half of a warm run. Earlier versions keep one ready.
'use strict';

const { fork } = require('node:child_process');
const { load } = require('../vitest/package.cjs');

let spare;
let wanted;

/** A worker gets the coverage settings with its configuration too, and they differ from run to run. */
function recipeOf({ entrypoint, execArgv, env: { SLEUTH_COVERAGE: _, ...env } }) {
  return JSON.stringify({ entrypoint, execArgv, env });
}

async function useSpares(main) {
  const prototype = (await load(main, 'node')).ForksPoolWorker?.prototype;
  if (!prototype) return;
  const { start } = prototype;
  prototype.start = function () {
    // If this Vitest keeps its process under another name, it would not take the spare.
    wanted = '_fork' in this && this.entrypoint ? recipeOf(this) : null;
    if (spare?.recipe === wanted && spare.child.connected && !this._fork) {
      this._fork = spare.child;
      spare = null;
    }
    return start.call(this);
  };
}

/** Starts a worker like the last one. Until it is given a test, it loads only Vitest's own code. */
function prepareSpare() {
  spare?.child.kill('SIGKILL');
  if (!wanted) return;
  const { entrypoint, execArgv, env } = JSON.parse(wanted);
  const child = fork(entrypoint, [], { env, execArgv, stdio: 'pipe', serialization: 'advanced' });
  spare = { recipe: wanted, child: child.on('error', () => {}) };
}

module.exports = { prepareSpare, useSpares };
