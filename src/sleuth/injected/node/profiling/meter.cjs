// V8's sampling profiler or its call counters, with the source maps of the scripts as they were really run.
'use strict';

const { Session } = require('node:inspector');
const waiting = require('./waiting.cjs');

const INTERVAL_MICROSECONDS = 1000;
const isOwn = (url) => /^(?:file:|\/|[A-Za-z]:)/.test(url) && !/[\\/]node_modules[\\/]/.test(url);

/** Returns the function that stops, and gives the readings. */
exports.start = (mode) => {
  const session = new Session();
  const post = (method, parameters) => {
    let answer;
    session.post(method, parameters, (error, result) => (answer = result));
    return answer;
  };
  // Runners transform code in memory, so only the debugger sees its map.
  const maps = {};
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url, sourceMapURL } }) => {
    if (sourceMapURL && isOwn(url)) maps[url] = sourceMapURL;
  });
  post('Debugger.enable');
  post('Debugger.setSkipAllPauses', { skip: true });
  post('Profiler.enable');
  if (mode === 'count') {
    post('Profiler.startPreciseCoverage', { callCount: true, detailed: false });
    return () => ({ maps, counts: counts(post) });
  }
  const waitsIn = waiting.watch();
  post('Profiler.setSamplingInterval', { interval: INTERVAL_MICROSECONDS });
  post('Profiler.start');
  return () => {
    const stopped = waiting.now();
    const { profile } = post('Profiler.stop');
    return { maps, nodes: timed(profile), waits: waitsIn(profile, stopped) };
  };
};

/** The tree of calls, each node with its own seconds. */
function timed({ nodes, samples, timeDeltas }) {
  const byId = new Map(nodes.map((node) => [node.id, Object.assign(node, { seconds: 0 })]));
  // The first delta is the profiler's own start.
  for (let at = 1; at < samples.length; at++) byId.get(samples[at]).seconds += Math.max(timeDeltas[at], 0) / 1e6;
  return nodes;
}

/** Rows of name, URL, line, column and calls; positions count from 0. */
function counts(post) {
  const scripts = post('Profiler.takePreciseCoverage').result.filter(({ url }) => isOwn(url));
  return scripts.flatMap(({ scriptId, url, functions }) => {
    const source = post('Debugger.getScriptSource', { scriptId })?.scriptSource ?? '';
    const called = functions.map(({ functionName, ranges }) => ({ functionName, ...ranges[0] }));
    called.sort((one, other) => one.startOffset - other.startOffset);
    let [line, lineStart] = [0, 0];
    return called.map(({ functionName, startOffset, count }) => {
      for (let end; (end = source.indexOf('\n', lineStart)) >= 0 && end < startOffset; lineStart = end + 1) line++;
      return [functionName, url, line, startOffset - lineStart, count];
    });
  });
}
