// A plan says what one run is to do, and names the private folder for what it finds. See javascript/plans.py.
'use strict';

const { randomUUID } = require('node:crypto');
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const PLAN = 'SLEUTH_NODE_PLAN';
// Taken now, before a test can fake the clock.
const { now } = Date;

function readPlan() {
  try {
    return JSON.parse(readFileSync(process.env[PLAN], 'utf8'));
  } catch {
    return null;
  }
}

/** Never throws: Sleuth notices a missing file, and the tests must not. */
function save(folder, kind, content) {
  try {
    const name = `${kind}-${now()}-${randomUUID()}.json`;
    writeFileSync(join(folder, name), JSON.stringify(content), { mode: 0o600 });
  } catch {}
}

module.exports = { PLAN, readPlan, save };
