// Makes a sequencer of Jest or Vitest put the test files in the plan's order.
'use strict';

const path = require('node:path');

const changed = new WeakSet();

function sortByPlan(prototype, plan, fileOf) {
  if ((!plan.in_order && !plan.reversed) || changed.has(prototype)) return;
  changed.add(prototype);
  const { sort } = prototype;
  const wanted = (plan.files ?? []).map((file) => path.resolve(file));
  const place = (each) => wanted.indexOf(path.resolve(fileOf(each)));
  prototype.sort = async function (files) {
    const own = [...(await sort.call(this, files))];
    return plan.reversed ? own.reverse() : own.sort((one, other) => place(one) - place(other));
  };
}

module.exports = { sortByPlan };
