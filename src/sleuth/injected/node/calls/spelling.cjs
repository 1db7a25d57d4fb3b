// Values as trees from which source can be written. Only plain data counts, and no getter, proxy or toJSON runs.
'use strict';

const { isProxy } = require('node:util').types;

const MOST_NODES = 150;
const MOST_CHARS = 1500;
const UNWRITABLE = Symbol('unwritable');

/** Null if it cannot be written. Unless it is only compared, two names for one object cannot be. */
function spelled(whole, { compared = false } = {}) {
  const seen = new Set();
  let [nodes, chars] = [MOST_NODES, MOST_CHARS];
  const made = (name, ...given) => ['make', '', name, given.map((each) => [null, node(each)]), []];

  function node(value) {
    if (typeof value === 'string') chars -= value.length;
    if (--nodes < 0 || chars < 0 || typeof value === 'function' || typeof value === 'symbol') throw UNWRITABLE;
    if (typeof value === 'string') return ['text', value];
    if (typeof value === 'bigint') return ['code', `${value}n`];
    if (value === null || typeof value !== 'object') return ['code', Object.is(value, -0) ? '-0' : String(value)];
    if (isProxy(value) || (seen.has(value) && !compared)) throw UNWRITABLE;
    seen.add(value);
    const kind = Object.getPrototypeOf(value);
    if ((kind === Array.prototype ? value.length : 0) > nodes) throw UNWRITABLE;
    const keys = Reflect.ownKeys(value).filter((key) => !(kind === Array.prototype && key === 'length'));
    if (kind === Object.prototype) return ['dict', keys.map((key) => [node(key), member(value, key)])];
    const isDense = kind === Array.prototype && keys.length === value.length;
    if (isDense) return ['list', keys.map((_, at) => member(value, at))];
    if (keys.length) throw UNWRITABLE;
    if (kind === Date.prototype) return made('Date', Number.isNaN(value.getTime()) ? NaN : value.toISOString());
    if (kind === Map.prototype && value.size <= nodes) return made('Map', [...value]);
    if (kind === Set.prototype && value.size <= nodes) return made('Set', [...value]);
    throw UNWRITABLE;
  }

  function member(holder, key) {
    const about = Object.getOwnPropertyDescriptor(holder, key);
    if (!about?.enumerable || !('value' in about) || key === '__proto__') throw UNWRITABLE;
    return node(about.value);
  }

  try {
    return node(whole);
  } catch {
    return null;
  }
}

module.exports = { spelled };
