// The project's own Vitest, known by the path of its command.
'use strict';

const path = require('node:path');
const { pathToFileURL } = require('node:url');

function load(main, name) {
  const folder = path.dirname(main);
  const dist = path.basename(folder) === 'dist' ? folder : path.join(folder, 'dist');
  return import(pathToFileURL(path.join(dist, `${name}.js`)).href);
}

/** The Vite servers of a project or of Vitest itself, under the names of any version. */
function serversOf(owner) {
  return [owner.vite ?? owner.server, owner.browser?.vite ?? owner.browser].filter((server) => server?.moduleGraph);
}

module.exports = { load, serversOf };
