// Prints nothing. It gathers each file's results as they come, since --bail exits before the run's end.
'use strict';

const STATES = { passed: 'passed', failed: 'failed' };
const results = { tests: [], broken: [] };

class Reporter {
  constructor({ randomize, seed }) {
    if (randomize) results.seed = seed;
  }

  onTestResult(_test, { testFilePath: file, testResults, testExecError, perfStats }) {
    if (testExecError && !testResults.length) results.broken.push(file);
    const share = (perfStats?.runtime ?? 0) / testResults.length;
    for (const { ancestorTitles, title, status } of testResults) {
      const [titles, state] = [[...ancestorTitles, title], STATES[status] ?? 'skipped'];
      results.tests.push({ file, titles, state, ms: share, start: perfStats?.start ?? 0 });
    }
  }
}

module.exports = Object.assign(Reporter, { results });
