// Hands a rerun to the daemon. Each message is one line of JSON.
'use strict';

const net = require('node:net');
const { readFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const ACCEPT_MS = 3000;

/** Prints the run's output and gives its exit status; null if the daemon did not carry it out. */
function delegate(plan, launch) {
  return new Promise((resolve) => {
    const { address, token } = JSON.parse(readFileSync(plan.daemon.record, 'utf8'));
    const socket = net.connect(address).setTimeout(ACCEPT_MS, () => socket.destroy());
    socket.write(`${JSON.stringify({ token, ask: 'run', plan, launch })}\n`);
    socket.on('error', () => {}).on('close', () => resolve(null));
    const lines = createInterface({ input: socket }).on('error', () => {});
    lines.on('line', (line) => {
      socket.setTimeout(0);
      const { status, output } = parsed(line);
      if (status === undefined) return;
      process.stdout.write(output);
      resolve(status);
    });
  }).catch(() => null);
}

/** A daemon that is killed may leave half a line. */
function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return {};
  }
}

module.exports = { delegate };
