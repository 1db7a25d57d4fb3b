// Gives each project a setup file that takes coverage, for one run.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { describe } = require('../coverage.cjs');
const { save } = require('../plan.cjs');
const { serversOf } = require('./package.cjs');

const FOLDER = path.join(__dirname, 'setup').replaceAll('\\', '/');

/** Vite reads files outside the project only from folders that it is told of. */
function permit(project) {
  for (const { allow } of serversOf(project).map((server) => server.config.server.fs)) {
    if (!allow.includes(FOLDER)) allow.push(FOLDER);
  }
}

// A browser's server starts only when its first test is due.
const PERMITTER = { onBrowserInit: permit };

/** Also undoes what an earlier run of the same Vitest was given. */
function prepare(vitest, plan) {
  const settings = JSON.stringify({ folder: plan.folder, recorder: require.resolve('../coverage.cjs') });
  for (const project of vitest.projects) {
    const { config } = project;
    const { SLEUTH_COVERAGE: _, ...env } = config.env ?? {};
    const own = config.setupFiles.filter((file) => !file.startsWith(FOLDER));
    const ours = `${FOLDER}/${config.browser?.enabled ? 'browser' : 'worker'}.mjs`;
    config.setupFiles = plan.measure ? [ours, ...own] : own;
    config.env = plan.measure ? { ...env, SLEUTH_COVERAGE: settings } : env;
    permit(project);
  }
  if (!vitest.reporters.includes(PERMITTER)) vitest.reporters.push(PERMITTER);
}

/** Vite serves a file by its path in the project, by its absolute path, or by that after /@fs. */
function fileAt(url, root) {
  const served = decodeURIComponent(new URL(url).pathname).replace(/^\/@fs(?=\/)/, '');
  return [path.join(root, served), served.replace(/^\/(?=\w:)/, '')].find((file) => fs.existsSync(file));
}

/** A page cannot write files, so its record comes back with the test file's result. */
function saveFromBrowsers(vitest, plan) {
  for (const { filepath: file, projectName, meta } of vitest.state.getFiles()) {
    if (!meta?.sleuth) continue;
    const { takes, sources, error } = JSON.parse(meta.sleuth);
    const { config } = vitest.projects.find((each) => each.config.name === projectName) ?? vitest;
    const scripts = {};
    for (const [id, { url, text }] of Object.entries(sources)) {
      const source = fileAt(url, config.root);
      if (source && !source.startsWith(FOLDER)) scripts[id] = describe(source, text);
    }
    save(plan.folder, 'coverage', { file, takes, scripts, error });
  }
}

module.exports = { prepare, saveFromBrowsers };
