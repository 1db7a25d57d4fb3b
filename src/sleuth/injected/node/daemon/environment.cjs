// Which differences between two environments matter to a Vitest that is already loaded.
'use strict';

const { tmpdir } = require('node:os');
const { delimiter } = require('node:path');

const INCIDENTAL = /^(?:_|OLDPWD|SHLVL|BERRY_BIN_FOLDER|SLEUTH_\w+)$/;
const FROM_LAUNCHERS = /^(?:npm_\w+|pnpm_\w+|yarn_\w+|INIT_CWD|PROJECT_CWD|PWD|NODE|COLOR|EDITOR|PATH)$/i;
const YARN_SHIMS = /[\\/](?:yarn--\d+-[\d.]+|xfs-\w+)$/;
const PACKAGE_PROGRAMS = /[\\/](?:\.bin|node-gyp-bin)$/;

const without = (list, isLeftOut) => (list ?? '').split(delimiter).filter((each) => !isLeftOut(each)).join(delimiter);

/** Yarn puts a new temporary folder on the path each time. */
function value(env, name) {
  const isShims = (folder) => folder.startsWith(tmpdir()) && YARN_SHIMS.test(folder);
  return /^path$/i.test(name) ? without(env[name], isShims) : env[name];
}

function differences(before, now) {
  const names = new Set([...Object.keys(before), ...Object.keys(now)]);
  return [...names].filter((name) => !INCIDENTAL.test(name) && value(before, name) !== value(now, name));
}

/** Takes on what a package manager sets, unless the text of the `configuration` shows that it may depend on that. */
function adopt(names, env, configuration) {
  const system = (from, name) => without(value(from, name), (folder) => PACKAGE_PROGRAMS.test(folder));
  const isHarmless = (name) =>
    FROM_LAUNCHERS.test(name) &&
    !new RegExp(`\\b${name}\\b`).test(configuration) &&
    (!/^path$/i.test(name) || system(process.env, name) === system(env, name));
  if (!names.every(isHarmless)) return false;
  for (const name of names) {
    if (name in env) process.env[name] = env[name];
    else delete process.env[name];
  }
  return true;
}

module.exports = { adopt, differences };
