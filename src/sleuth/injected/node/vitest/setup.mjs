// A setup file for measured reruns. It comes before the project's own, so its hooks enclose theirs.
import { createRequire } from 'node:module';
import { afterAll, afterEach, beforeEach } from 'vitest';

// The outermost group is the file itself, or in Vitest 1 a nameless stand-in for it.
const isRoot = (task) => !task || 'filepath' in task || (!task.name && !task.file?.tasks.includes(task) && !task.suite);
const titlesOf = (task) => (isRoot(task) ? [] : [...titlesOf(task.suite), task.name]);

try {
  const settings = JSON.parse(process.env.SLEUTH_COVERAGE);
  const recorder = new (createRequire(settings.recorder)(settings.recorder).Recorder)();
  let file;
  beforeEach(({ task }) => {
    file = task.file.filepath;
    recorder.begin(task, titlesOf(task));
  });
  afterEach(({ task }) => recorder.end(task));
  afterAll(() => recorder.finish(settings.folder, file));
} catch {
  // The tests still run, and Sleuth reports that there is no coverage.
}
