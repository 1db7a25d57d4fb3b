// What the added code calls.
'use strict';

const { inspect, types } = require('node:util');
const { Stream } = require('./stream.cjs');

const MOST_ITEMS = 100_000;
const PRIME = 999_999_999_989;
const INERT = { customInspect: false, getters: false, showProxy: true, breakLength: Infinity, compact: true };
// A text is never cut here: half of a secret would no longer be recognized as one.
const BRIEF = { ...INERT, depth: 2, maxArrayLength: 8, maxStringLength: 4000 };
const WHOLE = { ...INERT, depth: 6, maxArrayLength: MOST_ITEMS, maxStringLength: null, sorted: true };

const isError = (value) => types.isNativeError(value);
const told = (error) => (isError(error) ? `${error.name}: ${error.message}` : inspect(error, BRIEF)).slice(0, 8000);
const isOverflow = (error) => isError(error) && error.message === 'Maximum call stack size exceeded';

function captured(look) {
  try {
    return told(look());
  } catch (error) {
    return `<raised ${told(error)}>`;
  }
}

/** Equal for values with the same content. What cannot be looked into is equal only to itself. */
function content(value) {
  const text = inspect(value, WHOLE);
  return typeof value !== 'string' && /\[(?:Object|Array|Function)|\w \{\}|Promise \{/.test(text) ? value : text;
}

function createLooker(plan) {
  const room = plan.probes.map(() => plan.most);
  const failed = new Set();
  const identities = new WeakMap();
  let stream = null;
  let isLooking = false;
  let others = 0;
  let roomToCompare = MOST_ITEMS;

  function look(number, [when, ...captures]) {
    stream.count(number, 0);
    try {
      if (!when()) return;
    } catch (error) {
      if (isOverflow(error)) throw error;
      if (!failed.has(number)) stream.send({ probe: number, error: told(error) });
      failed.add(number);
      return;
    }
    stream.count(number, 1);
    if (room[number]-- > 0) stream.send({ probe: number, values: captures.map(captured) });
  }

  function digest(value) {
    let text = content(value);
    if (typeof text !== 'string') {
      if (!identities.has(value)) identities.set(value, `@${process.pid} ${++others}`);
      text = identities.get(value);
    }
    let sum = 0;
    for (let at = 0; at < text.length; at++) sum = (sum * 8191 + text.charCodeAt(at)) % PRIME;
    return sum + 1;
  }

  const looker = {
    begin: () => (stream ??= new Stream(plan)),
    end: () => stream?.send({ end: true }),

    hit(number, looks) {
      if (isLooking) return;
      isLooking = true;
      try {
        looker.begin();
        look(number, looks);
      } catch {
        stream?.count(number, 2);
      } finally {
        isLooking = false;
      }
      stream?.save();
    },

    unspent(value) {
      if (typeof value?.next === 'function') throw new TypeError('reading this iterator would use it up');
      return value;
    },

    /** A digest of its content, or 0. For a collection, its length, and how many items repeat an earlier one. */
    facts(value) {
      if (types.isMap(value) || types.isSet(value)) return [digest(value), value.size, 0];
      if (!Array.isArray(value)) return [digest(value)];
      if (value.length > roomToCompare) return [0, value.length];
      roomToCompare -= value.length;
      return [digest(value), value.length, value.length - new Set(Array.from(value, content)).size];
    },
  };
  return looker;
}

module.exports = { createLooker };
