// What Vitest's process does under a plan. The first run is Vitest's own command; a rerun goes through its API.
'use strict';

const { save } = require('../plan.cjs');
const { load } = require('./package.cjs');
const { follow, resultsOf } = require('./results.cjs');

/** Only reporters and the sequencer are given the instance, and --reporter would displace the user's own. */
async function watchForInstance(main, found) {
  const [reporters, { BaseSequencer }] = await Promise.all([load(main, 'reporters'), load(main, 'node')]);
  const spy = (prototype, method, instance) => {
    const own = prototype?.[method];
    if (!own) return;
    prototype[method] = function (...given) {
      found(instance(this, given));
      return own.apply(this, given);
    };
  };
  for (const { prototype } of Object.values(reporters.ReportersMap)) spy(prototype, 'onInit', (_, given) => given[0]);
  spy(BaseSequencer?.prototype, 'sort', (sequencer) => sequencer.ctx);
}

async function first(plan, launch, runMain) {
  let vitest;
  save(plan.folder, 'launch', launch);
  try {
    await watchForInstance(launch.main, (instance) => (vitest ??= follow(instance)));
  } catch {
    // This Vitest is laid out differently, so its run goes unlisted.
  }
  process.on('exit', () => vitest && save(plan.folder, 'results', resultsOf(vitest)));
  // Without it, Vitest would stay and watch when its input is a terminal.
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  if (!process.argv.includes('--run')) process.argv.splice(end, 0, '--run');
  runMain();
}

async function cold(plan, launch) {
  const { open, runOnce } = require('./rerun.cjs');
  const overrides = plan.in_order || plan.reversed ? { fileParallelism: false } : {};
  const vitest = await open(launch, overrides).catch((error) => {
    save(plan.folder, 'results', { tests: [], broken: [], started: false });
    throw error;
  });
  process.exitCode = await runOnce(vitest, launch, plan);
  await vitest.exit(true);
}

async function rerun(plan, launch) {
  const status = plan.daemon ? await require('../daemon/client.cjs').delegate(plan, launch) : null;
  if (status === null) await cold(plan, launch);
  else process.exitCode = status;
}

function run(plan, main, runMain) {
  const { execPath: node, execArgv, argv, env } = process;
  const launch = { node, execArgv, main, args: argv.slice(2), cwd: process.cwd(), env: { ...env } };
  return plan.rerun ? rerun(plan, launch) : first(plan, launch, runMain);
}

module.exports = { run };
