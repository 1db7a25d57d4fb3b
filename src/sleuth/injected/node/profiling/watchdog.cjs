// A thread that has the main thread save its profile when Sleuth is about to end the run.
'use strict';

const { existsSync } = require('node:fs');
const path = require('node:path');
const { workerData: folder } = require('node:worker_threads');

const poll = setInterval(() => {
  if (!existsSync(path.join(folder, 'save'))) return;
  clearInterval(poll);
  const session = new (require('node:inspector').Session)();
  const alive = setTimeout(() => {}, 10_000);
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression: "globalThis[Symbol.for('sleuth.save')]()" }, () => {
    session.disconnect();
    clearTimeout(alive);
  });
}, 100);
