// Follows jest-circus from outside the tests' sandbox, where their mocks and fake timers cannot reach.
'use strict';

const { Recorder } = require('../coverage.cjs');
const { intercept } = require('./loading.cjs');

function titlesOf(block) {
  return block.parent ? [...titlesOf(block.parent), block.name] : [];
}

function follow(environment, recorder) {
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    // "test_start" comes for skipped tests too, and each take costs time.
    const isFirstHook = event.name === 'hook_start' && event.hook.type === 'beforeEach';
    const starting = event.name === 'test_fn_start' ? event.test : isFirstHook && state.currentlyRunningTest;
    if (starting) recorder.begin(starting, titlesOf(starting));
    if (event.name === 'test_done') recorder.end(event.test);
    return own?.(event, state);
  };
}

/** ts-jest follows a tsconfig's `"sourceMap": false`, which is meant for the build. */
function forceSourceMaps(exported) {
  const prototype = exported.ConfigSet?.prototype;
  const own = prototype?._resolveTsConfig;
  if (own && own.name !== 'withMaps') {
    prototype._resolveTsConfig = function withMaps(...given) {
      const resolved = own.apply(this, given);
      if (resolved?.options?.sourceMap === false) resolved.options.sourceMap = true;
      return resolved;
    };
  }
  return exported;
}

function install(plan) {
  if (plan.force_maps) intercept(/[\\/]config-set$/, forceSourceMaps);
  intercept(/jest-circus[\\/](?:build[\\/])?runner\.js$/, (exported) => {
    const runFile = exported.default ?? exported;
    return async (globalConfig, config, environment, runtime, file, ...rest) => {
      const recorder = new Recorder();
      follow(environment, recorder);
      try {
        return await runFile(globalConfig, config, environment, runtime, file, ...rest);
      } finally {
        recorder.finish(plan.folder, file);
      }
    };
  });
}

module.exports = { install };
