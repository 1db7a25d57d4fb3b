// Keeps one Vitest loaded. It runs a plan only if the result is the one that a new Vitest would give.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { serversOf } = require('../vitest/package.cjs');
const { open, parse, runOnce } = require('../vitest/rerun.cjs');
const { adopt, differences } = require('./environment.cjs');
const { Freshness } = require('./freshness.cjs');
const { killGroup } = require('./hosting.cjs');
const { prepareSpare, useSpares } = require('./spares.cjs');

const SET_FOR_EACH_RUN = ['testNamePattern', 't', 'bail', 'shard', 'changed', 'related', 'coverage', 'update', 'u'];
const BROWSER_PORT = 64315;

let vitest;
let opened;
let freshness;
let isUsed = false;
let isRunning = false;

async function identity(launch) {
  const { options } = await parse(launch);
  const kept = Object.entries(options).filter(([name]) => !SET_FOR_EACH_RUN.includes(name));
  return JSON.stringify([launch.node, launch.execArgv, launch.main, launch.cwd, kept]);
}

/** Whether anything outlives a run: a global setup's servers, a chosen port, or workers and their modules. */
function keepsState({ config }) {
  const pools = Object.values(config.poolOptions ?? {});
  return Boolean(
    [config.globalSetup ?? []].flat().length ||
      (config.browser?.enabled && config.browser.api?.port) ||
      config.poolMatchGlobs?.length ||
      [config, ...pools].some((each) => each?.execArgv?.length) ||
      config.typecheck?.enabled ||
      !['forks', 'threads', 'browser'].includes(config.pool) ||
      [config, config.browser, ...pools].some((each) => each?.isolate === false) ||
      pools.some((each) => each?.singleThread || each?.singleFork),
  );
}

function servers() {
  return [...new Set([vitest, ...vitest.projects].flatMap(serversOf))];
}

/** Any local user can connect to a browser's server, so it answers only during a run, as a cold Vitest's does. */
function refuseWhenIdle(socket) {
  if (!isRunning) socket.destroy();
}

function guardServers() {
  for (const { httpServer } of servers().filter((server) => server.httpServer)) {
    httpServer.off('connection', refuseWhenIdle).on('connection', refuseWhenIdle).closeIdleConnections?.();
  }
}

async function load({ launch, files }) {
  freshness = new Freshness(files);
  opened = { identity: await identity(launch), env: launch.env };
  await useSpares(launch.main);
  vitest = await open(launch, { api: false });
  // Vitest 3 and 4 count their browser servers' ports up from these. The user's own runs must find the first free.
  vitest._browserLastPort = BROWSER_PORT;
  if (vitest.state._data) vitest.state._data.browserLastPort = BROWSER_PORT;
  freshness.configured(servers());
  freshness.noteOwnCode();
  guardServers();
  return { version: JSON.parse(fs.readFileSync(path.join(path.dirname(launch.main), 'package.json'))).version };
}

async function canRun({ launch, files }) {
  if ((await identity(launch)) !== opened.identity) return false;
  const differing = differences(opened.env, launch.env);
  // Workers take their environment from when the first one started.
  if (differing.length && (isUsed || !adopt(differing, launch.env, freshness.configuration()))) return false;
  opened.env = launch.env;
  return freshness.refresh(files, servers());
}

function afterRun(isFirst) {
  prepareSpare();
  if (isFirst) freshness.noteOwnCode();
}

async function run(request) {
  if (!request.isNew && !(await canRun(request))) return {};
  const isFirst = !isUsed;
  isUsed = isRunning = true;
  const started = Date.now();
  const status = await runOnce(vitest, request.launch, request.plan);
  isRunning = false;
  guardServers();
  freshness.loaded(servers(), started);
  const isSpent = [vitest, ...vitest.projects].some(keepsState);
  if (isSpent) await vitest.close();
  else setImmediate(afterRun, isFirst);
  return { status, isSpent };
}

process.on('disconnect', () => killGroup(process.pid));
process.on('message', async (request) => {
  try {
    process.send(await (vitest ? run(request) : load(request)));
  } catch (error) {
    console.error(error);
    process.exit(1);
  }
});
