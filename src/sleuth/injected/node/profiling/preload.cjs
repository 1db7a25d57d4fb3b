// Loaded through NODE_OPTIONS into each Node process and worker of a profiled command.
// --cpu-prof writes only at a clean exit, and test runners and time limits end processes otherwise.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const threads = require('node:worker_threads');

const LAUNCHER = /[\\/](?:npm|npx|pnpm|pnpx|yarn|corepack|cross-env)(?:-cli)?(?:\.c?js)?$/;
const LINEAGE = '_SLEUTH_PROFILE_LINEAGE';
const WORKER_PATIENCE_MS = 1500;
const { writeFileSync, renameSync } = fs;
const { setTimeout, clearTimeout } = globalThis;

/** Returns the function that saves the readings, once. */
function measure(folder, mode, pid) {
  const stem = path.join(folder, `${pid}-${threads.threadId}-${process.hrtime.bigint()}`);
  const lineage = `${process.env[LINEAGE] ?? ''}${process.pid}/`;
  if (threads.isMainThread) process.env[LINEAGE] = lineage;
  writeFileSync(`${stem}.${threads.isMainThread ? 'node' : 'worker'}`, lineage);
  let stop = require('./meter.cjs').start(mode);
  return () => {
    const last = stop;
    stop = null;
    try {
      if (!last) return;
      writeFileSync(`${stem}.part`, JSON.stringify(last()));
      renameSync(`${stem}.part`, `${stem}.json`);
    } catch {
      // Sleuth counts the processes that left nothing.
    }
  };
}

/** A pool ends its processes with SIGTERM. The listener is gone again before any other can count it. */
function outliveSignal(save) {
  process.prependOnceListener('SIGTERM', () => {
    save();
    if (!process.listenerCount('SIGTERM')) process.kill(process.pid, 'SIGTERM');
  });
}

/** A loop that never yields runs no listener, but the inspector can interrupt it from another thread. */
function outliveHang(folder, save) {
  Object.defineProperty(globalThis, Symbol.for('sleuth.save'), { value: save });
  const options = { workerData: folder, env: {}, execArgv: [] };
  new threads.Worker(path.join(__dirname, 'watchdog.cjs'), options).on('error', () => {}).unref();
}

/** `terminate` runs none of a worker's listeners, so the worker is asked to save first. */
function outliveTerminate(save) {
  const channelOf = (id) => new threads.BroadcastChannel(`sleuth.profile.${id}`);
  if (!threads.isMainThread) {
    const own = channelOf(threads.threadId);
    own.onmessage = () => own.postMessage(save() ?? 'saved');
    own.unref();
  }
  const { terminate } = threads.Worker.prototype;
  threads.Worker.prototype.terminate = function (...given) {
    if (this.threadId < 0) return terminate.apply(this, given);
    const channel = channelOf(this.threadId);
    let timer;
    return new Promise((resolve) => {
      timer = setTimeout(resolve, WORKER_PATIENCE_MS);
      channel.onmessage = resolve;
      this.once('exit', resolve);
      channel.postMessage('save');
    }).then(() => {
      clearTimeout(timer);
      channel.close();
      return terminate.apply(this, given);
    });
  };
}

/** A package's script or cross-env may replace NODE_OPTIONS on the way to the program. */
function passOn() {
  const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  const option = `--require ${JSON.stringify(__filename)}`;
  const quoted = `'${option.replaceAll("'", "'\\''")} '`;
  const inShell = (text) => text.replace(/(?<=^|\s)NODE_OPTIONS=(?!"?\$\{?NODE_OPTIONS)/g, (name) => name + quoted);
  const isLacking = (pair) => pair.startsWith('NODE_OPTIONS=') && !pair.includes(option);
  prototype.spawn = function (options) {
    const { args, envPairs } = options;
    options.args = args.map((word, at) => (at === args.length - 1 && args[at - 1] === '-c' ? inShell(word) : word));
    options.envPairs = envPairs?.map((pair) => (isLacking(pair) ? `${pair} ${option}` : pair));
    return spawn.call(this, options);
  };
}

function install([folder, mode, , , namespace]) {
  if (!folder || mode === 'memory') return;
  if (threads.isMainThread && LAUNCHER.test(process.argv[1] ?? '')) return passOn();
  // In a container or sandbox of its own, this process's number means another process to Sleuth.
  const isReachable = !namespace || fs.readlinkSync('/proc/self/ns/pid') === namespace;
  const save = measure(folder, mode, isReachable ? process.pid : 0);
  process.on('exit', save);
  outliveTerminate(save);
  if (threads.isMainThread) {
    outliveSignal(save);
    outliveHang(folder, save);
  }
}

try {
  install((process.env._SLEUTH_PROFILE ?? '').split('\n'));
} catch {
  // The program must run regardless. Sleuth sees that nothing was written, and says so.
}
