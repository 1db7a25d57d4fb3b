// Charges the time in which the event loop is idle to the timer, request or reply that ends it.
// Async hooks would see more, but they slow every promise, and so would distort the profile.
'use strict';

const FRAMES = 12;
const SHORTEST_MICROSECONDS = 300;
const MOST_WAITS = 500_000;
const LOOK_AHEAD = 50;
// Tests replace the clocks.
const { bigint } = process.hrtime;
const now = (exports.now = () => Number(bigint() / 1000n));

/** The callers of `below`, outermost first, as name, URL, line and column from 0. */
function callers(below) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Object.assign(Error, { prepareStackTrace: (error, sites) => sites, stackTraceLimit: FRAMES });
    Error.captureStackTrace(holder, below);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } catch {
    return []; // Error is frozen.
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

function place(site) {
  const position = [(site.getLineNumber() ?? 1) - 1, (site.getColumnNumber() ?? 1) - 1];
  return [site.getFunctionName() ?? '', site.getFileName() ?? '', ...position];
}

/** Pairs of a stack and its seconds. Each idle sample goes to the next wait to end, of those that were under way. */
function charged(waits, { nodes, samples, timeDeltas, endTime, startTime }, stopped) {
  const idle = nodes.find((node) => node.callFrame.functionName === '(idle)')?.id;
  const totals = new Map();
  let [time, next] = [stopped - (endTime - startTime), 0];
  samples.forEach((id, at) => {
    time += timeDeltas[at];
    while (waits[next]?.end < time) next++;
    const wait = id === idle && waits.slice(next, next + LOOK_AHEAD).find(({ start }) => start <= time);
    if (wait) totals.set(wait.stack, (totals.get(wait.stack) ?? 0) + timeDeltas[at] / 1e6);
  });
  return [...totals].map(([stack, seconds]) => [JSON.parse(stack), seconds]);
}

/** Returns a function that takes the finished profile, and the time at which it was stopped. */
exports.watch = () => {
  const waits = [];
  const stacks = new Map();

  /** Returns the function to call when the wait is over. */
  function begin(name, below) {
    const sites = callers(below);
    const start = now();
    let isOver = false;
    return () => {
      const end = now();
      if (isOver || end - start < SHORTEST_MICROSECONDS || waits.length >= MOST_WAITS) return;
      isOver = true;
      const stack = JSON.stringify([...sites.map(place).reverse(), [name, '', 0, 0]]);
      if (!stacks.has(stack)) stacks.set(stack, stack);
      waits.push({ stack: stacks.get(stack), start, end });
    };
  }

  function wrap(owner, key, name, around) {
    const original = owner[key];
    if (typeof original !== 'function') return;
    const wrapper = function (...given) {
      return around((...args) => original.apply(this, args), given, () => begin(name, wrapper), this);
    };
    owner[key] = Object.defineProperties(wrapper, Object.getOwnPropertyDescriptors(original));
  }

  function untilSettled(call, given, start) {
    const end = start();
    return call(...given).finally(end);
  }

  function untilFired(call, [callback, ...rest], start) {
    if (typeof callback !== 'function') return call(callback, ...rest);
    const end = start();
    return call(function (...args) {
      end();
      return callback.apply(this, args);
    }, ...rest);
  }

  // A database's client writes a query and waits for the reply. Only `push` sees that without changing the stream.
  const asked = new WeakMap();
  function untilAnswered(call, given, start, socket) {
    if (socket.remotePort && !asked.has(socket)) asked.set(socket, start());
    return call(...given);
  }
  function answered(call, given, start, socket) {
    asked.get(socket)?.();
    asked.delete(socket);
    return call(...given);
  }

  const { Socket } = require('node:net');
  wrap(globalThis, 'setTimeout', 'setTimeout', untilFired);
  wrap(require('node:timers/promises'), 'setTimeout', 'setTimeout', untilSettled);
  wrap(globalThis, 'fetch', 'fetch', untilSettled);
  wrap(Socket.prototype, 'write', 'a reply on a socket', untilAnswered);
  wrap(Socket.prototype, 'push', '', answered);
  return (profile, stopped) => charged(waits, profile, stopped);
};
