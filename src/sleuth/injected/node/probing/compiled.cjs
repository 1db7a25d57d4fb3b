// Places probes in code that was compiled from a probed file before it was loaded, through its source map.
'use strict';

const { readFileSync, realpathSync, statSync } = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { notice } = require('./stream.cjs');

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const MAP_COMMENT = '//# sourceMappingURL=';
const COMMENT = /^\s*(?:\/\/|\/?\*|$)/;

function numbers(segment) {
  const found = [];
  let [value, shift] = [0, 0];
  for (const letter of segment) {
    const digit = DIGITS.indexOf(letter);
    value += (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    found.push(value & 1 ? -(value >>> 1) : value >>> 1);
    [value, shift] = [0, 0];
  }
  return found;
}

/** The lines of the compiled code that start with what stood at `row` and `column` of one source. */
function rowsFrom(map, source, [row, column], lines) {
  const rows = new Set();
  const at = [0, 0, 0, 0];
  map.mappings.split(';').forEach((segments, generated) => {
    at[0] = 0;
    for (const steps of segments.split(',').map(numbers)) {
      steps.slice(0, 4).forEach((step, field) => (at[field] += step));
      const isIt = steps.length > 3 && at[1] === source && at[2] === row && at[3] === column;
      if (isIt && !lines[generated].slice(0, at[0]).trim()) rows.add(generated);
    }
  });
  return [...rows];
}

function mapOf(file, text) {
  const comment = text.lastIndexOf(MAP_COMMENT);
  if (comment < 0) return null;
  const address = /^\S*/.exec(text.slice(comment + MAP_COMMENT.length))[0];
  const isInline = address.startsWith('data:');
  const home = isInline ? file : path.resolve(path.dirname(file), decodeURIComponent(address));
  const map = JSON.parse(isInline ? Buffer.from(address.split(',')[1], 'base64') : readFileSync(home));
  const located = (name) =>
    name.startsWith('file:') ? fileURLToPath(name) : path.resolve(path.dirname(home), map.sourceRoot ?? '', name);
  return { ...map, sources: map.sources.map(located) };
}

function isStale(map, source, file, compiled) {
  const plain = (text) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const then = map.sourcesContent?.[source];
  if (typeof then === 'string') return plain(then) !== plain(readFileSync(file.path, 'utf8'));
  return statSync(compiled).mtimeMs < statSync(file.path).mtimeMs;
}

/** A bundler gives a variable a number when two share a name, and the condition would then read the other one. */
function isRenamed(probe, text) {
  const used = (probe.names ?? []).filter((name) => probe.expressions.join(' ').split(/[^\w$]+/).includes(name));
  return used.some((name) => new RegExp(`(?<![\\w$.])${name.replaceAll('$', '\\$')}(?:\\d|[_$]\\d)\\b`).test(text));
}

function placeIn(lines, map, source, probe) {
  const rows = probe.start ? rowsFrom(map, source, probe.start, lines) : [];
  const before = lines.slice(0, rows[0]).findLast((line) => !COMMENT.test(line)) ?? ';';
  if (!rows.length || !/[;{}:]\s*(?:\/\/.*)?$/.test(before)) return 'has no statement of its own for it';
  if (isRenamed(probe, lines.join('\n'))) return 'renames a variable that it uses';
  return rows[0];
}

/** The text with its probes, or null if it was not compiled from a probed file. */
function withProbes(plan, files, compiled, text) {
  let map;
  try {
    map = mapOf(compiled, text);
  } catch {
    return null;
  }
  const lines = text.split('\n');
  const calls = new Map();
  for (const file of map ? files : []) {
    const isIt = (each) => each === file.path || (file.names.includes(path.basename(each)) && real(each) === file.path);
    const source = map.sources.findIndex(isIt);
    if (source < 0) continue;
    notice(plan, 'loaded', { file: file.path });
    for (const number of file.probes) {
      const probe = plan.probes[number];
      const row = isStale(map, source, file, compiled) ? 'is older than the source' : placeIn(lines, map, source, probe);
      if (typeof row === 'number') calls.set(row, `${calls.get(row) ?? ''}${probe.call};`);
      else notice(plan, 'unplaced', { probe: number, why: `the compiled ${path.basename(compiled)} ${row}` });
    }
  }
  for (const [row, call] of calls) {
    // On the line before, it moves no column that the map knows.
    if (row && /[;{}]\r?$/.test(lines[row - 1]) && !/\/\/|^\s*\*/.test(lines[row - 1])) {
      lines[row - 1] = lines[row - 1].trimEnd() + call;
    } else lines[row] = call + lines[row];
  }
  return calls.size ? lines.join('\n') : null;
}

function real(file) {
  try {
    return realpathSync(file);
  } catch {
    return file;
  }
}

module.exports = { real, withProbes };
