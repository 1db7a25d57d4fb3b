// Takes V8's block counts each time a test starts or ends, and saves them with what is needed to find their lines.
'use strict';

const { Session } = require('node:inspector');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { save } = require('./plan.cjs');

const INSTALLED = /[\\/](?:node_modules|\.yarn)[\\/]/;
// What Vitest and Jest put before a module's first line.
const WRAPPER = /^(?:'use strict';async \([^)]*\)=>\{\{|\(\{"Object\.<anonymous>":function\([^)]*\)\{)/;
const MAP_COMMENT = '//# sourceMappingURL=';

// One for the life of the process: when a session ends, V8 drops the counters of code that is already loaded.
let session;

/** Within one thread, the inspector answers before `post` returns. */
function ask(method, parameters) {
  let outcome;
  session.post(method, parameters, (error, result) => (outcome = { error, result }));
  if (outcome.error) throw outcome.error;
  return outcome.result;
}

function projectFile(url) {
  const bare = url.replace(/\?.*/, '');
  const file = bare.startsWith('file:') ? fileURLToPath(bare) : bare;
  return path.isAbsolute(file) && !INSTALLED.test(file) && !path.normalize(file).startsWith(__dirname) ? file : null;
}

/** What is needed of a script's text to find the line of an offset. */
function describe(file, source) {
  const comment = source.lastIndexOf(`\n${MAP_COMMENT}`);
  return {
    file,
    lengths: source.split('\n').map((line) => line.length),
    shift: WRAPPER.exec(source)?.[0].length ?? 0,
    map: comment < 0 ? null : /^\S*/.exec(source.slice(comment + 1 + MAP_COMMENT.length))[0],
  };
}

/** The record of one test file. No method throws. */
class Recorder {
  #open = new Map();
  #files = new Map();
  #takes = [];
  #error = null;

  constructor() {
    this.#attempt(() => {
      if (!session) {
        session = new Session();
        session.connect();
        ask('Profiler.enable');
        ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
      }
    });
  }

  /** `test` is the runner's own object, and `titles` its groups' titles and its own. */
  begin(test, titles) {
    if (this.#open.has(test)) return;
    this.#take();
    this.#open.set(test, titles);
  }

  end(test) {
    if (!this.#open.has(test)) return;
    this.#take();
    this.#open.delete(test);
  }

  finish(folder, file) {
    const scripts = {};
    this.#attempt(() => {
      if (!this.#takes.length) return;
      ask('Debugger.enable');
      ask('Debugger.setSkipAllPauses', { skip: true });
      for (const [scriptId, script] of this.#files) {
        scripts[scriptId] = describe(script, ask('Debugger.getScriptSource', { scriptId }).scriptSource);
      }
    });
    save(folder, 'coverage', { file, takes: this.#takes, scripts, error: this.#error });
  }

  #take() {
    this.#attempt(() => {
      const counts = {};
      for (const { scriptId, url, functions } of ask('Profiler.takePreciseCoverage').result) {
        const file = projectFile(url);
        if (!file) continue;
        this.#files.set(scriptId, file);
        counts[scriptId] = functions;
      }
      this.#takes.push({ tests: [...this.#open.values()], counts });
    });
  }

  #attempt(work) {
    try {
      if (!this.#error) work();
    } catch (error) {
      this.#error = String(error?.message ?? error);
    }
  }
}

module.exports = { Recorder, describe };
