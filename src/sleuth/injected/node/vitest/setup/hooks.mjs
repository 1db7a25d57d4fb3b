// These setup files come before the project's own, so their hooks enclose the project's.
import { afterAll, afterEach, beforeEach } from 'vitest';

// The outermost group is the file itself, or in Vitest 1 a nameless stand-in for it.
const isRoot = (task) => !task || 'filepath' in task || (!task.name && !task.file?.tasks.includes(task) && !task.suite);
const titlesOf = (task) => (isRoot(task) ? [] : [...titlesOf(task.suite), task.name]);

export function followTests({ begin, end, finish }) {
  let file;
  beforeEach(async ({ task }) => {
    file = task.file;
    await begin(task, titlesOf(task));
  });
  afterEach(({ task }) => end(task));
  afterAll(() => file && finish(file));
}
