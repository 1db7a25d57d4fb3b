// The results in a Vitest instance, from the tree of tasks that every version keeps.
'use strict';

const STATES = { pass: 'passed', fail: 'failed' };

const due = new WeakSet();

/** Notes which tests were meant to run, since Vitest overwrites that when it skips one. */
function follow(vitest) {
  const { state } = vitest;
  const { updateTasks } = state;
  state.updateTasks = (packs) => {
    for (const task of packs.map(([id]) => state.idMap.get(id))) if (task?.mode === 'run') due.add(task);
    return updateTasks.call(state, packs);
  };
  return vitest;
}

const hasErrors = (task) => Boolean(task.result?.errors?.length);

/** Vitest skips the tests under a failed beforeAll. They count as failed, since running one shows the error again. */
function* testsIn(suite, titles, isBlocked) {
  for (const task of suite.tasks) {
    const path = [...titles, task.name];
    if (task.tasks) {
      yield* testsIn(task, path, isBlocked || hasErrors(task));
    } else {
      const wasDue = isBlocked && (task.mode === 'run' || due.has(task)) && !task.result?.startTime;
      yield { titles: path, state: STATES[task.result?.state] ?? (wasDue ? 'failed' : 'skipped') };
    }
  }
}

function resultsOf(vitest) {
  const results = { tests: [], broken: [], started: true };
  if (vitest.config.sequence?.shuffle) results.seed = vitest.config.sequence.seed;
  for (const each of vitest.state.getFiles()) {
    const tests = [...testsIn(each, [], hasErrors(each))];
    const parts = [each.prepareDuration, each.environmentLoad, each.setupDuration, each.collectDuration];
    const ms = parts.reduce((sum, part) => sum + (part ?? 0), each.result?.duration ?? 0) / tests.length;
    if (hasErrors(each) && !tests.length) results.broken.push(each.filepath);
    for (const test of tests) results.tests.push({ file: each.filepath, ms, start: each.result?.startTime ?? 0, ...test });
  }
  return results;
}

module.exports = { follow, resultsOf };
