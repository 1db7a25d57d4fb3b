// Takes coverage in a page, through the DevTools protocol. Only Chromium under Playwright offers it.
import { followTests } from './hooks.mjs';

const NOT_THE_PROJECTS = /\/node_modules\/|\/__vitest|\/@(?:vite|id)\//;
const record = { takes: [], sources: {}, error: null };
const open = new Map();

/** After one refusal it asks nothing more, and the tests run on. */
async function ask(method, parameters) {
  try {
    return record.error ? null : await globalThis.__vitest_browser_runner__.cdp.send(method, parameters);
  } catch (error) {
    record.error = String(error?.message ?? error);
    return null;
  }
}

async function take(tests) {
  const counts = {};
  for (const { scriptId, url, functions } of (await ask('Profiler.takePreciseCoverage'))?.result ?? []) {
    if (!url.startsWith(location.origin) || NOT_THE_PROJECTS.test(url)) continue;
    record.sources[scriptId] = { url, text: '' };
    counts[scriptId] = functions;
  }
  record.takes.push({ tests, counts });
}

async function finish(file) {
  for (const [scriptId, source] of Object.entries(record.sources)) {
    source.text = (await ask('Debugger.getScriptSource', { scriptId }))?.scriptSource ?? '';
  }
  // The page outlives this file.
  await ask('Debugger.disable');
  await ask('Profiler.stopPreciseCoverage');
  file.meta.sleuth = JSON.stringify(record);
}

// From the start, since it also keeps V8 from reusing code that an earlier run compiled without counters.
await ask('Debugger.enable');
await ask('Debugger.setSkipAllPauses', { skip: true });
await ask('Profiler.enable');
await ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
followTests({
  begin(test, titles) {
    const before = [...open.values()];
    open.set(test, titles);
    return take(before);
  },
  end(test) {
    const during = [...open.values()];
    open.delete(test);
    return take(during);
  },
  finish,
});
