// Loaded through NODE_OPTIONS into each process and worker thread. See probes/injected/ for what Sleuth sends and reads.
'use strict';

const children = require('node:child_process');
const { readFileSync } = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const vm = require('node:vm');
const threads = require('node:worker_threads');
const { callers, install, withoutOwnFrame } = require('./loading.cjs');
const { createLooker } = require('./looking.cjs');
const { notice } = require('./stream.cjs');

const HOOK = '__sleuth_probe__';
const POOL = /node_modules\/(?:tinypool|vitest|jest-worker|workerpool|playwright)\//;
const SHOWS_VARIABLES = /^(?:\S*\/)?(?:print)?env$/;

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
  const { spawn, kill } = children.ChildProcess.prototype;
  children.ChildProcess.prototype.spawn = function (options) {
    const { args = [], envPairs } = options;
    if (envPairs && isFollowed(plan, args.join(' '))) options.envPairs = entered(plan, envPairs);
    if (args.at(-2) === '-c' && /sh$/.test(args[0])) options.args = [...args.slice(0, -1), keptIn(plan, args.at(-1))];
    return spawn.call(this, options);
  };
  children.ChildProcess.prototype.kill = function (signal) {
    if (POOL.test(callers()[0]?.file ?? '')) notice(plan, 'stopped', { pid: this.pid });
    return kill.call(this, signal);
  };
  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    children[name] = new Proxy(children[name], {
      apply(usual, self, given) {
        const words = given.slice(0, 2).flat();
        if (!isFollowed(plan, words.filter((each) => typeof each === 'string').join(' '))) return usual(...given);
        if (name === 'execSync' && typeof given[0] === 'string') given[0] = keptIn(plan, given[0]);
        try {
          return usual(...given.map((each) => (each?.env ? { ...each, env: over(plan, each.env) } : each)));
        } catch (error) {
          throw withoutOwnFrame(error);
        }
      },
    });
  }
}

function isFollowed(plan, line) {
  if (new RegExp(plan.sealed).test(line)) notice(plan, 'sealed', { by: 'PYTHONPATH', command: line.slice(0, 2000) });
  return !SHOWS_VARIABLES.test(line);
}

/** A package's script often begins with `NODE_OPTIONS=`. */
function keptIn(plan, line) {
  if (process.platform === 'win32') return line;
  return line.replace(/(?<=^|[\s;&(])(NODE_OPTIONS|PYTHONPATH)=/g, (whole, name) =>
    plan.leads[name] ? `${whole}'${plan.leads[name].replaceAll("'", "'\\''")}'` : whole,
  );
}

/** A worker with variables of its own takes its options from those. */
function followThreads(plan) {
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options], target) {
      const given = options?.env ?? process.env;
      const isEntered = given === threads.SHARE_ENV || given.NODE_OPTIONS?.includes(plan.leads.NODE_OPTIONS.trim());
      return Reflect.construct(Worker, [file, isEntered ? options : { ...options, env: over(plan, given) }], target);
    },
  });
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
  followThreads(plan);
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
