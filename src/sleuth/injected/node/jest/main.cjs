// Adds a silent reporter to Jest's own command, and narrows a rerun.
// Only the global configuration is changed, since a project's is part of the key to its cache of compiled files.
'use strict';

const { sortByPlan } = require('../ordering.cjs');
const { save } = require('../plan.cjs');
const { intercept } = require('./loading.cjs');
const { results } = require('./reporter.cjs');

const PRINTING = /^(?:default|summary|agent)$/;
const LEAVES_NO_TRACE = {
  collectCoverage: false,
  coverageThreshold: undefined,
  forceExit: true,
  notify: false,
  outputFile: undefined,
  testResultsProcessor: undefined,
  updateSnapshot: 'none',
};
const NO_OTHER_SELECTION = {
  bail: 0,
  changedFilesWithAncestor: false,
  changedSince: undefined,
  findRelatedTests: false,
  lastCommit: false,
  onlyChanged: false,
  onlyFailures: false,
  shard: undefined,
};
const ONE_WORKER = { maxWorkers: 1, runInBand: true };

function adjusted(globalConfig, plan) {
  let reporters = globalConfig.reporters ?? [['default', {}]];
  let changes = {};
  if (plan.rerun) {
    const printing = reporters.filter(([name]) => PRINTING.test(name));
    reporters = printing.length ? printing : [['default', {}]];
    changes = { ...LEAVES_NO_TRACE, json: globalConfig.json && !globalConfig.outputFile };
  }
  if (plan.files) Object.assign(changes, NO_OTHER_SELECTION, { testNamePattern: plan.pattern });
  if (plan.in_order || plan.reversed) Object.assign(changes, ONE_WORKER);
  reporters = [...reporters, [require.resolve('./reporter.cjs'), {}]];
  return Object.freeze({ ...globalConfig, ...changes, reporters, watch: false, watchAll: false });
}

function narrowed(argv, plan) {
  const patterns = { testPathPattern: undefined, testPathPatterns: undefined };
  return plan.files ? { ...argv, ...patterns, _: plan.files, findRelatedTests: false, runTestsByPath: true } : argv;
}

function install(plan) {
  let isConfigured = null;
  intercept(/^jest-config$/, (exported) => ({
    ...exported,
    async readConfigs(argv, ...rest) {
      isConfigured = false;
      const read = await exported.readConfigs(narrowed(argv, plan), ...rest);
      isConfigured = true;
      return { ...read, globalConfig: adjusted(read.globalConfig, plan) };
    },
  }));
  if (plan.rerun) {
    // This cache decides what --onlyFailures runs next.
    intercept(/test-sequencer(?:$|[\\/]build[\\/]index\.js$)/, (exported) => {
      if (exported.default) exported.default.prototype.cacheResults = () => {};
      if (exported.default) sortByPlan(exported.default.prototype, plan, (test) => test.path);
      return exported;
    });
  }
  if (plan.measure) require('./measuring.cjs').install(plan);
  process.on('exit', () => {
    if (isConfigured !== null) save(plan.folder, 'results', { ...results, started: isConfigured });
  });
}

module.exports = { install };
