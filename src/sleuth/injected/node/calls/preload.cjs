// Records the calls of functions that Sleuth has wrapped in a scratch tree. See repair/regression/calls.py.
'use strict';

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { isPromise } = require('node:util').types;
const { spelled } = require('./spelling.cjs');

const MOST_CALLS = 200;
const MOST_RAISED = 50;
const MOST_FOLLOWED = 200_000;
const NOT_DATA =
  /\.[cm]?[jt]sx?$|\.map$|node_modules|[\\/](?:package|[jt]sconfig[\w.]*)\.json$|^\/(?:usr|dev|proc|sys)\//;
const { appendFileSync, existsSync } = fs;

function start(plan) {
  const wanted = new Set(plan.wanted);
  const counts = new Map();
  const active = new Set();
  const told = new Set();
  const output = fs.openSync(plan.output, 'a', 0o600);
  const write = (record) => appendFileSync(output, `${JSON.stringify(record)}\n`);

  function begin(about, given) {
    const id = `${about.file} ${about.name}`;
    const count = counts.get(id) ?? counts.set(id, { calls: 0, raised: 0 }).get(id);
    for (const each of active) each.reached.set(id, about);
    const most = plan.followed.includes(about.name) ? MOST_FOLLOWED : MOST_CALLS;
    const nodes = ++count.calls <= most && spelled(given);
    if (!nodes) return null;
    const names = nodes[1].map((node, at) => [null, node, about.parameters[at] ?? '']);
    const key = createHash('sha1').update(JSON.stringify([id, nodes])).digest('hex');
    const call = { about, given, names, key, count, number: count.calls, depth: active.size, needs: [] };
    call.reached = new Map([[id, about]]);
    active.add(call);
    return call;
  }

  function end(call, isAsync, value, hasThrown) {
    if (!active.delete(call)) return;
    const { about, key, count, depth, needs } = call;
    if (!(call.number <= MOST_CALLS || wanted.has(key) || (hasThrown && ++count.raised <= MOST_RAISED))) return;
    const reached = [...call.reached.values()];
    const flags = [isAsync && 'async', reached.some((each) => each.unsteady) && 'unsteady'].filter(Boolean);
    const record = { file: about.file, module: about.export, name: about.name, kind: 'function', key, depth, needs };
    Object.assign(record, { flags, arguments: call.names, reached: reached.map((each) => [each.file, each.name]) });
    if (hasThrown) record.raised = ['', String(value?.name ?? 'Error'), String(value?.message ?? '').slice(0, 300)];
    else record.facts = factsOf(call, value);
    write(record);
  }

  function call(about, given, body) {
    const own = quietly(() => begin(about, [...given].slice(0, about.arity ?? undefined)));
    if (!own) return body();
    const ends = (isAsync, hasThrown) => (value) => {
      quietly(() => end(own, isAsync, value, hasThrown));
      if (hasThrown) throw value;
      return value;
    };
    let result;
    try {
      result = body();
    } catch (error) {
      ends(false, true)(error);
    }
    // The new promise is the one handed on, so that a rejection which nobody handles is still unhandled.
    const isPlain = isPromise(result) && result.constructor === Promise && !Object.keys(result).length;
    return isPlain ? result.then(ends(true, false), ends(true, true)) : ends(false, false)(result);
  }

  function wrap(about, original) {
    const apply = (_, self, given) => call(about, given, () => Reflect.apply(original, self, given));
    return new Proxy(original, { apply });
  }

  Object.defineProperty(globalThis, '__sleuth_calls__', { value: { call, wrap } });
  followNeeds((need) => {
    for (const each of active) if (each.needs.length < 50) each.needs.push(need);
    if (!told.has(need.join()) && told.size < 1000 && new Error().stack.includes(plan.root)) write({ need });
    told.add(need.join());
  });
}

function factsOf({ given, names }, value) {
  const result = spelled(value, { compared: true });
  const facts = result && (value !== undefined || !given.some(canChange)) ? [['', '', result, true]] : [];
  names.forEach(([, before, name], at) => {
    const node = name && canChange(given[at]) && spelled(given[at], { compared: true });
    if (node) facts.push([name, '', node, JSON.stringify(node) !== JSON.stringify(before)]);
  });
  return facts;
}

function canChange(value) {
  return typeof value === 'object' && value !== null;
}

function followNeeds(tell) {
  const written = new Set();
  let listens = false;
  const before = (holder, name, notice) => {
    holder[name] = new Proxy(holder[name], {
      apply(usual, self, given) {
        quietly(() => notice(...given));
        return Reflect.apply(usual, self, given);
      },
    });
  };
  const file = (kind) => (target) => {
    const name = path.resolve(target instanceof URL ? fileURLToPath(target) : target);
    if (NOT_DATA.test(name) || written.has(name) || (kind === 'reads' && !existsSync(name))) return;
    if (kind === 'writes') written.add(name);
    tell([kind, name]);
  };
  for (const [name, kind] of Object.entries({ readFile: 'reads', writeFile: 'writes', appendFile: 'writes' })) {
    for (const each of [name, `${name}Sync`]) before(fs, each, file(kind));
    before(fs.promises, name, file(kind));
  }
  before(fs, 'createReadStream', file('reads'));
  before(fs, 'createWriteStream', file('writes'));
  before(net.Server.prototype, 'listen', () => (listens = true));
  before(net.Socket.prototype, 'connect', (...given) => {
    const [first, second] = given.flat();
    const { host, port, path: pipe } = typeof first === 'object' ? first : { port: first, host: second };
    const name = typeof host === 'string' ? host : 'localhost';
    if (port && !(listens && /^(?:localhost|127\.0\.0\.1|::1)$/.test(name))) tell(['connects', `${name}:${port}`]);
    else if (pipe && !/tsx/.test(pipe)) tell(['connects', pipe]);
  });
  syncBuiltinESMExports();
}

function quietly(work) {
  try {
    return work();
  } catch {
    return null; // The program must run regardless.
  }
}

quietly(() => start(JSON.parse(fs.readFileSync(process.env._SLEUTH_CALLS, 'utf8'))));
