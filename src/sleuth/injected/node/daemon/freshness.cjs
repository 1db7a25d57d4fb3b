// Whether a loaded Vitest still matches the disk. It looks at the files before each run, since a watcher can be late.
'use strict';

const fs = require('node:fs');
const { Session } = require('node:inspector');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

const INSTALLED = /[\\/]node_modules[\\/]/;
const INSTALL_RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];
// What test runs leave behind, and prose. No plugin is configured by these.
const INERT = /\.(?:snap|png|xml|log|md)$/;
const SCRATCH = /^\.(?!env)|^__(?:snap|screen)shots__$|~$/;
const SETTINGS = /(?:package|tsconfig[\w.-]{0,40})\.json$/;
const TICK_MS = 20;
const COARSE_TICK_MS = 2000;

/** Null, which never counts as unchanged, if the file may have been written after `since`: times have a grain. */
function signature(file, since) {
  try {
    const { ctimeMs, mtimeMs, size, ino } = fs.statSync(file);
    const isUnsettled = ctimeMs > since - (ctimeMs % 1000 ? TICK_MS : COARSE_TICK_MS);
    return isUnsettled ? null : `${ctimeMs} ${mtimeMs} ${size} ${ino}`;
  } catch {
    return 'missing';
  }
}

/** A new name beside a module may take its place, even one that git ignores. */
function namesIn(folder) {
  try {
    return fs.readdirSync(folder).filter((name) => !SCRATCH.test(name) && !INERT.test(name));
  } catch {
    return [];
  }
}

/** The files that Node itself has loaded into this process: Vitest, Vite, the plugins and what they import. */
function ownCode() {
  const session = new Session();
  const urls = [];
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
  session.post('Debugger.enable');
  session.disconnect();
  return urls.filter((url) => url.startsWith('file:')).map((url) => fileURLToPath(url));
}

function* ancestors(folder) {
  yield folder;
  if (path.dirname(folder) !== folder) yield* ancestors(path.dirname(folder));
}

function* modulesOf(servers) {
  for (const server of servers) {
    for (const { moduleGraph } of server.environments ? Object.values(server.environments) : [server]) {
      for (const module of moduleGraph.idToModuleMap.values()) yield [moduleGraph, module];
    }
  }
}

const fileOf = ({ file }) => (file && path.isAbsolute(file) ? path.resolve(file) : null);

class Freshness {
  #since = Date.now();
  #signatures = new Map();
  #folders = new Map();
  #configuration = new Set();
  #ownCode = new Set();
  #modules = new Set();

  /** Made before Vitest loads anything. `files` are all that git tracks or would. */
  constructor(files) {
    for (const file of files) this.#note(path.resolve(file), this.#since);
  }

  configured(servers) {
    for (const { config } of servers) {
      const folders = [config.root, config.envDir || config.root].map((folder) => path.resolve(folder));
      for (const file of config.configFileDependencies ?? []) this.#configuration.add(path.resolve(file));
      for (const folder of folders) {
        const settings = this.#noteFolder(folder).filter((name) => /^\.env|\.config\.|^tsconfig/.test(name));
        for (const name of settings) this.#note(path.join(folder, name), this.#since);
      }
      for (const installed of [...ancestors(folders[0])].map((folder) => path.join(folder, 'node_modules'))) {
        this.#noteFolder(installed);
        for (const name of INSTALL_RECORDS) this.#note(path.join(installed, name), this.#since);
      }
    }
    // Vitest imports workspace files and the project's reporters through Vite.
    for (const [, module] of modulesOf(servers)) if (fileOf(module)) this.#configuration.add(fileOf(module));
    for (const file of this.#configuration) this.#note(file, this.#since);
  }

  /** The text of the configuration files. */
  configuration() {
    const files = [...this.#configuration].filter((file) => fs.existsSync(file));
    return files.map((file) => fs.readFileSync(file)).join('\n');
  }

  /** Plugins load their own code and settings late, so this is due again after the first run. */
  noteOwnCode() {
    for (const file of ownCode()) {
      this.#ownCode.add(file);
      this.#note(file, this.#since);
    }
  }

  /** After a run that began at `started`. */
  loaded(servers, started) {
    for (const [, module] of modulesOf(servers)) {
      const file = fileOf(module);
      // Vite rewrites its own bundles of the dependencies as it goes.
      if (!file || this.#modules.has(file) || /[\\/]node_modules[\\/]\.(?:vite|cache)/.test(file)) continue;
      this.#modules.add(file);
      this.#note(file, started);
      if (!INSTALLED.test(file)) this.#noteFolder(path.dirname(file));
    }
  }

  /** Makes Vite forget what was edited. False if that is not enough, and Vitest must be loaded anew. */
  refresh(files, servers) {
    const now = Date.now();
    const added = files.map((file) => path.resolve(file)).filter((file) => !this.#signatures.has(file));
    const current = new Map([...this.#signatures.keys(), ...added].map((file) => [file, signature(file, now)]));
    const changed = [...current].filter(([file, found]) => !found || found !== this.#signatures.get(file));
    if (!changed.every(([file, found]) => this.#isCurable(file, found))) return false;
    if ([...this.#folders].some(([folder, names]) => String(namesIn(folder)) !== String(names))) return false;
    this.#signatures = current;
    // All of the project's modules, since a plugin may put part of one file into another.
    for (const [graph, module] of changed.length ? modulesOf(servers) : []) {
      if (!INSTALLED.test(module.id)) graph.invalidateModule(module);
    }
    return true;
  }

  #isCurable(file, found) {
    if (this.#configuration.has(file) || this.#ownCode.has(file) || SETTINGS.test(file)) return false;
    return this.#modules.has(file) ? !INSTALLED.test(file) && found !== 'missing' : INERT.test(file);
  }

  #note(file, since) {
    if (!this.#signatures.has(file)) this.#signatures.set(file, signature(file, since));
  }

  #noteFolder(folder) {
    if (!this.#folders.has(folder)) this.#folders.set(folder, namesIn(folder));
    return this.#folders.get(folder);
  }
}

module.exports = { Freshness };
