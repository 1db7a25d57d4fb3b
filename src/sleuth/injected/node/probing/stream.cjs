// What one thread reports. Nothing is buffered, so all that it saw is on disk however it ends.
'use strict';

// Taken at start-up, before a test can replace them.
const { closeSync, openSync, writeSync } = require('node:fs');
const { threadId } = require('node:worker_threads');
const { pid } = process;
const { stringify } = JSON;
const now = process.hrtime.bigint;

const SLOTS = 3;
const nonce = `${threadId}-${now() % 1000000n}`;

/** A failure shows as a gap. */
function append(path, record) {
  try {
    const descriptor = openSync(path, 'a', 0o600);
    writeSync(descriptor, `${stringify(record)}\n`);
    closeSync(descriptor);
  } catch {}
}

/** Something that is not an observation, such as that a file was loaded. */
function notice(plan, kind, facts) {
  append(`${plan.folder}/${pid}.notices`, { kind, ...facts });
}

class Stream {
  #plan;
  #path;
  #counts;
  #descriptor;
  #seq = 0;
  #hasFailed = false;

  constructor(plan) {
    this.#plan = plan;
    this.#path = `${plan.folder}/${pid}-${nonce}`;
    this.#counts = new BigUint64Array(SLOTS * plan.probes.length);
    this.send({ run: plan.run, language: 'Node' });
    this.save();
  }

  send(record) {
    append(`${this.#path}.stream`, { seq: ++this.#seq, at: Number(now() / 1000n), ...record });
  }

  /** The slots of a probe: times reached, times held, and whether a full stack kept it from looking. */
  count(number, slot) {
    this.#counts[SLOTS * number + slot]++;
  }

  save() {
    try {
      this.#descriptor ??= openSync(`${this.#path}.counts`, 'w', 0o600);
      writeSync(this.#descriptor, this.#counts, 0, this.#counts.byteLength, 0);
    } catch (error) {
      if (!this.#hasFailed && error.code) notice(this.#plan, 'unwritten');
      this.#hasFailed ||= Boolean(error.code);
    }
  }
}

module.exports = { Stream, notice };
