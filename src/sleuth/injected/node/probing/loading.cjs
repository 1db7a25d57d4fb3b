// Hands the probed text to whatever reads a probed file in order to run it. All other readers get the file as it is,
// so that no compiler, formatter or snapshot writer can save a probe. Since the probes go in before any transform,
// they see the names of the source: types, imports and closures included.
'use strict';

const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { real, withProbes } = require('./compiled.cjs');
const { notice } = require('./stream.cjs');

const { readFileSync } = fs;
const PASSES_ON = /node_modules\/(?:graceful-fs|typescript|lodash\.memoize)\/|^node:(?:fs|internal\/fs)/;
const LOADER =
  /^node:internal\/modules\/|node_modules\/(?:jest-runtime|jest-runner|@jest\/transform|ts-jest|ts-node|tsx|pirates|jiti)\//;
const VITE = /node_modules\/(?:vite|rolldown-vite|vite-node|vitest)\//;
const LOADS_IN_VITE = /loadAndTransform|\.load$|^(?:load|readFile|readFileAsync)$/;
const SCRIPT = /\.[cm]?js$/;

/** The file and the function of each caller outside this folder, the nearest first. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.prepareStackTrace = (_, sites) => sites;
    Error.stackTraceLimit = 15;
    return new Error().stack
      .map((site) => ({ file: (site.getFileName() ?? '').replaceAll('\\', '/'), name: site.getFunctionName() ?? '' }))
      .filter(({ file }) => file && !file.startsWith(__dirname.replaceAll('\\', '/')));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

function isLoading() {
  const caller = callers().find(({ file }) => !PASSES_ON.test(file));
  if (!caller) return false;
  // Vite by itself builds and serves code for a browser, where no probe can report.
  const runsInNode = process.env.VITEST || /vite-node|vitest/.test(process.argv[1] ?? '');
  return LOADER.test(caller.file) || Boolean(runsInNode && VITE.test(caller.file) && LOADS_IN_VITE.test(caller.name));
}

function nameOf(target) {
  if (typeof target === 'string') return target;
  return target?.protocol === 'file:' ? fileURLToPath(target) : '';
}

function install(plan, onLoad) {
  const files = plan.files.filter((each) => each.language === 'Node');
  const names = new Set(files.flatMap((each) => each.names));
  const mayMatter = (name) => names.has(path.basename(name)) || (SCRIPT.test(name) && !name.includes('node_modules'));

  function probedText(name, content) {
    const file = files.find((each) => each.path === real(name));
    if (!file) {
      const text = withProbes(plan, files, name, content.toString());
      if (!text && names.has(path.basename(name))) notice(plan, 'namesake', { file: real(name) });
      return text;
    }
    const [original, probed] = ['original', 'probed'].map((kind) =>
      readFileSync(`${plan.folder}/${file.probes[0]}.${kind}`, 'utf8'),
    );
    const isKnown = [original, probed].includes(content.toString());
    notice(plan, isKnown ? 'loaded' : 'bypassed', { file: file.path });
    return isKnown ? probed : null;
  }

  function served(name, content) {
    const text = probedText(name, content);
    if (text === null) return content;
    onLoad();
    return typeof content === 'string' ? text : Buffer.from(text);
  }

  function isWanted(name) {
    if (!mayMatter(name)) return false;
    if (isLoading()) return true;
    if (names.has(path.basename(name))) notice(plan, 'read', { file: real(name) });
    return false;
  }

  fs.readFileSync = function (target, options) {
    let content;
    try {
      content = readFileSync.call(fs, target, options);
    } catch (error) {
      throw withoutOwnFrame(error);
    }
    return isWanted(nameOf(target)) ? served(nameOf(target), content) : content;
  };

  const { readFile } = fs.promises;
  fs.promises.readFile = function (target, options) {
    const reading = readFile(target, options);
    return isWanted(nameOf(target)) ? reading.then((content) => served(nameOf(target), content)) : reading;
  };

  // Newer versions read ES modules without `fs`, and offer this instead.
  Module.registerHooks?.({
    load(url, context, next) {
      const loaded = next(url, context);
      const name = url.startsWith('file:') ? fileURLToPath(url) : '';
      if (!loaded.source || !loaded.format?.startsWith('module') || !mayMatter(name)) return loaded;
      const text = Buffer.from(loaded.source).toString();
      return text.includes('.__sleuth_probe__.hit(') ? loaded : { ...loaded, source: served(name, text) };
    },
  });
}

function withoutOwnFrame(error) {
  if (typeof error?.stack === 'string') {
    error.stack = error.stack
      .split('\n')
      .filter((line) => !line.includes(__dirname))
      .join('\n');
  }
  return error;
}

module.exports = { callers, install, withoutOwnFrame };
