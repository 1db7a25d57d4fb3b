// Charges the time in which the event loop is idle to the timer, request or reply that ends it.
// Async hooks would see more, but they slow every promise, and so would distort the profile.
'use strict';

const { performance } = require('node:perf_hooks');

const FRAMES = 12;
const idle = () => performance.nodeTiming.idleTime;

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

/** Returns a map that fills with pairs of a stack and its seconds. */
exports.watch = () => {
  const waits = new Map();
  let charged = 0;

  /** Returns the function to call when the wait is over. */
  function begin(name, below) {
    const [sites, since] = [callers(below), idle()];
    return () => {
      const seconds = (idle() - Math.max(since, charged)) / 1000;
      charged = idle();
      if (seconds <= 0) return;
      const stack = [...sites.map(place).reverse(), [name, '', 0, 0]];
      const key = JSON.stringify(stack);
      waits.set(key, [stack, (waits.get(key)?.[1] ?? 0) + seconds]);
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
  return waits;
};
