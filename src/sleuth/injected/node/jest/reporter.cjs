// Prints nothing. It gathers each file's results as they come, since --bail exits before the run's end.
'use strict';

const STATES = { passed: 'passed', failed: 'failed' };
const results = { tests: [], broken: [] };

class Reporter {
  onTestResult(_test, { testFilePath: file, testResults, testExecError, perfStats }) {
    if (testExecError && !testResults.length) results.broken.push(file);
    const share = (perfStats?.runtime ?? 0) / testResults.length;
    for (const { ancestorTitles, title, status } of testResults) {
      results.tests.push({ file, titles: [...ancestorTitles, title], state: STATES[status] ?? 'skipped', ms: share });
    }
  }
}

module.exports = Object.assign(Reporter, { results });
