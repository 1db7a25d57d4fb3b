// The daemon. It runs none of the project's code itself, so it can always answer, and replace a host that hangs.
// Its one argument is a file of settings, which it deletes. See trials/daemon/control.py.
'use strict';

const { randomBytes, timingSafeEqual } = require('node:crypto');
const fs = require('node:fs');
const net = require('node:net');
const { Host } = require('./hosting.cjs');

const REQUEST_MS = 5000;
const LONGEST_REQUEST = 8 << 20;
const CHECK_MS = 5000;

const settings = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
fs.rmSync(process.argv[2]);
const token = randomBytes(32).toString('hex');
const tally = { runs: 0, loads: 0 };
let host;
let version;
let isBusy = false;
let lastUsed = Date.now();

function replaceHost(launch, files) {
  host?.kill();
  host = new Host(launch, files, settings.output);
  tally.loads += 1;
}

/** The run's outcome, or null if even a new host cannot carry it out. */
async function attempt({ plan, launch }, files, isWanted) {
  let outcome = await host.run(plan, launch, files);
  if (outcome?.status === undefined && isWanted()) {
    replaceHost(launch, files);
    outcome = await host.run(plan, launch, files, { isNew: true });
  }
  return outcome?.status === undefined ? null : outcome;
}

async function run(request, socket) {
  const files = JSON.parse(fs.readFileSync(request.plan.daemon.files, 'utf8'));
  const abandon = () => host.kill();
  socket.on('close', abandon).write('{}\n');
  const outcome = await attempt(request, files, () => !socket.destroyed);
  socket.off('close', abandon);
  if (outcome) {
    tally.runs += 1;
    version = host.version;
    await host.endStrays();
  }
  socket.end(outcome ? `${JSON.stringify(outcome)}\n` : '');
  if (outcome?.isSpent) replaceHost(request.launch, files);
}

async function answer(request, socket) {
  if (request.ask === 'run' && !isBusy) {
    isBusy = true;
    try {
      return await run(request, socket);
    } finally {
      isBusy = false;
      lastUsed = Date.now();
    }
  }
  if (request.ask === 'stop') return stop();
  const idle = isBusy ? 0 : Math.round((Date.now() - lastUsed) / 1000);
  socket.end(request.ask === 'status' ? `${JSON.stringify({ pid: process.pid, version, idle, ...tally })}\n` : '');
}

function serve(socket) {
  let text = '';
  const read = async (data) => {
    text += data;
    if (text.length > LONGEST_REQUEST) socket.destroy();
    if (!data.includes('\n')) return;
    socket.off('data', read).setTimeout(0);
    try {
      const request = JSON.parse(text);
      if (!timingSafeEqual(Buffer.from(request.token), Buffer.from(token))) throw new Error('wrong token');
      await answer(request, socket);
    } catch {
      socket.destroy();
    }
  };
  socket.setEncoding('utf8').setTimeout(REQUEST_MS, () => socket.destroy());
  socket.on('data', read).on('error', () => {});
}

function isOnRecord() {
  try {
    return JSON.parse(fs.readFileSync(settings.record, 'utf8')).token === token;
  } catch {
    return false;
  }
}

function stop() {
  host?.kill();
  if (isOnRecord()) fs.rmSync(settings.folder, { recursive: true, force: true });
  process.exit(0);
}

function check() {
  const isIdle = !isBusy && Date.now() - lastUsed > settings.idle * 1000;
  if (isIdle || !isOnRecord() || !fs.existsSync(settings.root)) stop();
}

async function main() {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
  replaceHost({ ...settings.launch, node: process.execPath, env: { ...process.env } }, settings.files);
  if (!(await host.ready)) {
    console.error(host.output().trim() || 'its process ended without a word');
    host.kill();
    process.exit(1);
  }
  version = host.version;
  const server = net.createServer(serve).on('error', (error) => {
    console.error(`cannot listen: ${error.code}`);
    host.kill();
    process.exit(1);
  });
  server.listen(settings.address, () => {
    const partial = `${settings.record}.partial`;
    fs.writeFileSync(partial, JSON.stringify({ address: settings.address, token, pid: process.pid }), { mode: 0o600 });
    fs.renameSync(partial, settings.record);
    lastUsed = Date.now();
    setInterval(check, Math.min(CHECK_MS, settings.idle * 250));
  });
}

main();
