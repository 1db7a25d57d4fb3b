// Loaded through NODE_OPTIONS. It makes Math.random give the numbers of the seed in SLEUTH_RANDOM_SEED.
'use strict';

const vm = require('node:vm');

/** Also run as text in other realms, so it uses nothing around it. */
function install(seed) {
  const stream = (state) =>
    function random() {
      state = (state + 0x9e3779b9) | 0;
      let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
      bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
      return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
    };
  let streams = 0;
  const next = () => stream(Math.imul(seed, 0x2545f491) + Math.imul(streams++, 0x632be5ab));
  Math.random = next();
  // Vitest's messages draw their ids from a bound copy, and how many there are depends on timing.
  Object.defineProperty(Math.random, 'bind', { value: next, configurable: true, writable: true });
}

const seed = Number.parseInt(process.env.SLEUTH_RANDOM_SEED, 10);
if (Number.isInteger(seed)) {
  install(seed);
  // Jest gives each test file a realm with its own Math.
  const { createContext } = vm;
  vm.createContext = function (...given) {
    const context = createContext.apply(this, given);
    try {
      vm.runInContext(`(${install})(${seed})`, context);
    } catch {
      // This realm has no Math of its own to seed.
    }
    return context;
  };
  require('node:module').syncBuiltinESMExports();
}
