// Runs tests again with the user's options, less those that write files. Cold and warm reruns share all of it.
'use strict';

const path = require('node:path');
const { sortByPlan } = require('../ordering.cjs');
const { save } = require('../plan.cjs');
const { prepare, saveFromBrowsers } = require('./measuring.cjs');
const { load } = require('./package.cjs');
const { follow, resultsOf } = require('./results.cjs');

const PRINTING = /^(?:default|basic|verbose|dot|tree|agent|minimal|tap|tap-flat)$/;
const PRINTING_WITHOUT_A_FILE = /^(?:json|junit)$/;

/** The command line as Vitest's own command would pass it on. */
async function parse({ main, args }) {
  const { parseCLI } = await load(main, 'node');
  const { filter, options } = parseCLI(['vitest', ...args]);
  const { exclude, run: _, ...rest } = options;
  if (exclude) rest.cliExclude = [exclude].flat();
  if (typeof rest.typecheck?.only === 'boolean') rest.typecheck.enabled ??= true;
  if (filter.some((each) => each.includes(':'))) rest.includeTaskLocation ??= true;
  return { filters: filter.map((each) => each.replaceAll('\\', '/')), options: rest };
}

function printing({ config, reporters }) {
  return reporters.filter((_, at) => {
    const [name, options] = [config.reporters[at]].flat();
    if (typeof name !== 'string') return false;
    const file = options?.outputFile ?? (typeof config.outputFile === 'string' || config.outputFile?.[name]);
    return PRINTING.test(name) || (PRINTING_WITHOUT_A_FILE.test(name) && !file);
  });
}

async function open(launch, overrides) {
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' });
  const [{ createVitest }, { options }] = await Promise.all([load(launch.main, 'node'), parse(launch)]);
  const quiet = { run: true, watch: false, update: false, cache: false, coverage: { enabled: false } };
  const vitest = await createVitest('test', { ...options, ...quiet, ...overrides });
  const kept = printing(vitest);
  const reporters = kept.length ? kept : [new (await load(launch.main, 'reporters')).DefaultReporter()];
  vitest.reporters.splice(0, Infinity, ...reporters);
  for (const { config } of [vitest, ...vitest.projects]) {
    config.snapshotOptions.updateSnapshot = 'none';
    if (config.browser) config.browser.screenshotFailures = false;
  }
  return follow(vitest);
}

/** The plan's tests take the place of every other selection. Vitest's own filters match any part of a path. */
function narrow(vitest, plan) {
  const wanted = new Set(plan.files.map((file) => path.resolve(file)));
  Object.assign(vitest.config, { changed: false, related: undefined, shard: undefined });
  vitest.configOverride.testNamePattern = new RegExp(plan.pattern);
  for (const { config } of [vitest, ...vitest.projects]) config.bail = 0;
  for (const project of vitest.projects) {
    project.filterFiles = (files) => files.filter((file) => wanted.has(path.resolve(file)));
  }
  return plan.files;
}

function arrange(vitest, plan) {
  if (!plan.in_order && !plan.reversed) return;
  const { sequence } = vitest.config;
  sequence.sequencer = class extends sequence.sequencer {};
  sortByPlan(sequence.sequencer.prototype, plan, (spec) => spec.moduleId ?? spec[1]);
}

/** Gives the exit status, which is never 0 when no test ran. */
async function runOnce(vitest, launch, plan) {
  const filters = plan.files ? narrow(vitest, plan) : (await parse(launch)).filters;
  prepare(vitest, plan);
  arrange(vitest, plan);
  for (const name of ['filesMap', 'idMap', 'pathsSet']) vitest.state[name].clear();
  process.exitCode = 0;
  try {
    await vitest.start(filters);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  const results = resultsOf(vitest);
  save(plan.folder, 'results', results);
  saveFromBrowsers(vitest, plan);
  const states = new Set(results.tests.map((test) => test.state));
  return process.exitCode || Number(states.has('failed') || !states.has('passed'));
}

module.exports = { open, parse, runOnce };
