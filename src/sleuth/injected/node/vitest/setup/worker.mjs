// Takes coverage in a worker thread or process.
import { createRequire } from 'node:module';
import { followTests } from './hooks.mjs';

try {
  const settings = JSON.parse(process.env.SLEUTH_COVERAGE);
  const recorder = new (createRequire(settings.recorder)(settings.recorder).Recorder)();
  followTests({
    begin: (test, titles) => recorder.begin(test, titles),
    end: (test) => recorder.end(test),
    finish: (file) => recorder.finish(settings.folder, file.filepath),
  });
} catch {
  // The tests still run, and Sleuth reports that there is no coverage.
}
