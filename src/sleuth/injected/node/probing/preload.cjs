// Loaded through NODE_OPTIONS into each process and worker thread. See probes/injected/ for what Sleuth sends and reads.
'use strict';

const { ChildProcess } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const vm = require('node:vm');
const threads = require('node:worker_threads');
const { callers, install } = require('./loading.cjs');
const { createLooker } = require('./looking.cjs');
const { notice } = require('./stream.cjs');

const HOOK = '__sleuth_probe__';
const POOL = /node_modules\/(?:tinypool|vitest|jest-worker|workerpool|playwright)\//;
const RUNTIME = /(?:^|[\s/\\])(?:node|npm|npx|pnpm|yarn|tsx|python[\d.]*|pytest|\S+\.[cm]?js)(?:\.exe)?(?:\s|$)/;

/** Jest and Vitest may run tests in a realm with globals of its own. */
function offer(looker) {
  const define = (target) => Object.defineProperty(target, HOOK, { value: looker, configurable: true, writable: true });
  const { createContext } = vm;
  define(globalThis);
  vm.createContext = (...given) => {
    const context = createContext(...given);
    return Object.isExtensible(context) ? define(context) : context;
  };
}

/** A program may give its child other variables, and a runner's pool ends its workers with a signal. */
function followChildren(plan) {
  const { spawn, kill } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const line = options.args?.join(' ') ?? '';
    if (new RegExp(plan.sealed).test(line)) notice(plan, 'sealed', { command: line.slice(0, 2000) });
    if (options.envPairs && RUNTIME.test(line)) options.envPairs = entered(plan, options.envPairs);
    return spawn.call(this, options);
  };
  ChildProcess.prototype.kill = function (signal) {
    if (POOL.test(callers()[0]?.file ?? '')) notice(plan, 'stopped', { pid: this.pid });
    return kill.call(this, signal);
  };
  const children = require('node:child_process');
  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    const usual = children[name];
    children[name] = (...given) => {
      const line = given.slice(0, 2).flat().filter((each) => typeof each === 'string').join(' ');
      if (new RegExp(plan.sealed).test(line)) notice(plan, 'sealed', { command: line.slice(0, 2000) });
      const withVariables = (each) => (each?.env && RUNTIME.test(line) ? { ...each, env: over(plan, each.env) } : each);
      return usual(...given.map(withVariables));
    };
  }
}

function over(plan, given) {
  const env = { ...plan.variables, ...given };
  for (const [name, lead] of Object.entries(plan.leads)) {
    if (!env[name]?.includes(lead.slice(0, -1))) env[name] = env[name] ? lead + env[name] : lead.slice(0, -1);
  }
  return env;
}

function entered(plan, pairs) {
  const given = Object.fromEntries(pairs.map((pair) => /^(.[^=]*)=(.*)$/s.exec(pair)?.slice(1) ?? [pair, '']));
  return Object.entries(over(plan, given)).map(([name, value]) => `${name}=${value}`);
}

/** A worker thread may be given variables of its own, but it inherits this. */
function readPlan() {
  const file = threads.getEnvironmentData(HOOK) ?? process.env._SLEUTH_PROBES;
  threads.setEnvironmentData(HOOK, file);
  return JSON.parse(readFileSync(file, 'utf8'));
}

function start(plan) {
  const looker = createLooker(plan);
  offer(looker);
  install(plan, () => threads.isMainThread && looker.begin());
  followChildren(plan);
  syncBuiltinESMExports();
  process.on('exit', () => {
    looker.end();
    // Its threads end with it, and one that is terminated runs no handler.
    if (threads.isMainThread) notice(plan, 'stopped', { pid: process.pid });
  });
}

try {
  start(readPlan());
} catch {} // The program must run regardless. Sleuth sees that nothing was loaded.
