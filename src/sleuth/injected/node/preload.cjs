// Loaded through NODE_OPTIONS into each Node process of the command, until the test runner is reached.
// The command line stays the user's, so this works behind any launcher, and shows in no banner.
'use strict';

const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { PLAN, readPlan } = require('./plan.cjs');

const ENTRIES = {
  vitest: /[\\/]vitest[\\/](?:vitest\.mjs|dist[\\/]cli\.js)$/,
  jest: /[\\/]jest(?:-cli)?[\\/]bin[\\/]jest\.js$/,
};
const JEST_WORKER = /[\\/]jest-worker[\\/]/;

function entry() {
  try {
    return fs.realpathSync(Module._findPath(process.argv[1]));
  } catch {
    return '';
  }
}

/** Takes these variables out again, so that neither the tests nor what they start can see them. */
function leave(plan) {
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? '').replaceAll(plan.preload, '').trim();
  delete process.env[PLAN];
}

/** A script, cross-env or .npmrc may replace NODE_OPTIONS on the way to the runner. */
function passOn(plan) {
  const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  const quoted = `'${plan.preload.replaceAll("'", "'\\''")} '`;
  const isLacking = (pair) => pair.startsWith('NODE_OPTIONS=') && !pair.includes(plan.preload);
  prototype.spawn = function (options) {
    const { args, envPairs } = options;
    const line = args.lastIndexOf('-c') + 1 === args.length - 1 ? args.length - 1 : -1;
    const inShell = (text) => text.replace(/(?<=^|\s)NODE_OPTIONS=(?!"?\$\{?NODE_OPTIONS)/g, (name) => name + quoted);
    options.args = args.map((word, at) => (at === line ? inShell(word) : word));
    options.envPairs = envPairs?.map((pair) => (isLacking(pair) ? `${pair} ${plan.preload}` : pair));
    return spawn.call(this, options);
  };
}

/** The part of the plan for this package's runner, which exits at once if there is none. */
function share(plan) {
  if (!plan.across_packages || !plan.files) return plan;
  const files = plan.files.filter((file) => path.resolve(file).startsWith(process.cwd() + path.sep));
  return files.length ? { ...plan, files } : process.exit(0);
}

function start(plan) {
  const main = entry();
  if (plan.runner === 'jest' && (JEST_WORKER.test(main) || !require('node:worker_threads').isMainThread)) {
    if (plan.measure) require('./jest/measuring.cjs').install(plan);
  } else if (!ENTRIES[plan.runner].test(main)) {
    passOn(plan);
  } else if (plan.runner === 'jest') {
    // Its workers take their environment from it, and are where coverage is taken.
    if (!plan.measure) leave(plan);
    require('./jest/main.cjs').install(share(plan));
  } else {
    leave(plan);
    const { runMain } = Module;
    Module.runMain = () => require('./vitest/main.cjs').run(share(plan), main, runMain);
  }
}

const plan = readPlan();
if (plan) start(plan);
