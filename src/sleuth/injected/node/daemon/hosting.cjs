// The daemon's handle on a host: the process in which Vitest stays loaded, and its process group.
'use strict';

const { execFile, fork, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { promisify } = require('node:util');

const LONGEST_OUTPUT = 16 << 20;
const isWindows = process.platform === 'win32';

function kill(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It is gone already.
  }
}

function killGroup(leader) {
  if (isWindows) spawnSync('taskkill', ['/F', '/T', '/PID', String(leader)]);
  else kill(-leader);
}

class Host {
  #child;
  #log;
  #waiting = null;
  #isOver = false;

  /** Its output goes to the file `log`. Unlike a pipe, that is complete by the time the host says that it is done. */
  constructor(launch, files, log) {
    this.#log = log;
    fs.rmSync(log, { force: true });
    const output = fs.openSync(log, 'a', 0o600);
    const { node: execPath, execArgv, cwd, env } = launch;
    const options = { execPath, execArgv, cwd, env, detached: true, windowsHide: true };
    this.#child = fork(require.resolve('./host.cjs'), { ...options, stdio: ['ignore', output, output, 'ipc'] });
    fs.closeSync(output);
    this.#child.on('message', (message) => this.#waiting?.(message));
    for (const event of ['exit', 'error']) this.#child.on(event, () => this.kill());
    this.ready = this.#ask({ launch, files }).then((reply) => (this.version = reply?.version));
  }

  /** `{status, output, isSpent}`, or something without a status if this host cannot run the plan. */
  async run(plan, launch, files, { isNew = false } = {}) {
    if (!(await this.ready)) return null;
    fs.truncateSync(this.#log);
    const reply = await this.#ask({ plan, launch, files, isNew });
    return reply && { ...reply, output: this.output() };
  }

  /** Takes what it has printed; of a flood, the end. */
  output() {
    const file = fs.openSync(this.#log, 'r+');
    const { size } = fs.fstatSync(file);
    const content = Buffer.alloc(Math.min(size, LONGEST_OUTPUT));
    fs.readSync(file, content, { position: size - content.length });
    fs.ftruncateSync(file);
    fs.closeSync(file);
    return content.toString();
  }

  /** A cold run ends with its process group. Here, what a finished worker left in the group has lost its parent. */
  async endStrays() {
    if (isWindows) return;
    const listed = await promisify(execFile)('ps', ['-axo', 'pid=,ppid=,pgid=']).catch(() => ({ stdout: '' }));
    const rows = listed.stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
    const parents = new Map(rows.filter((row) => row[2] === this.#child.pid).map(([pid, parent]) => [pid, parent]));
    const belongs = (pid) => pid === this.#child.pid || (parents.has(pid) && belongs(parents.get(pid)));
    for (const pid of parents.keys()) if (!belongs(pid)) kill(pid);
  }

  kill() {
    if (!this.#isOver && this.#child.pid) killGroup(this.#child.pid);
    this.#isOver = true;
    this.#waiting?.(null);
  }

  #ask(message) {
    return new Promise((resolve) => {
      this.#waiting = resolve;
      if (this.#isOver) resolve(null);
      else this.#child.send(message, (error) => error && this.kill());
    });
  }
}

module.exports = { Host, killGroup };
