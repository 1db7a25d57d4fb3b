// Jest has no hook that adds to a project's configuration without replacing part of it.
'use strict';

const Module = require('node:module');

/** From now on, whoever requires a module whose name matches gets `change(exports)` in its place. */
function intercept(names, change) {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const exported = load.call(this, request, ...rest);
    return names.test(request) ? change(exported) : exported;
  };
}

module.exports = { intercept };
