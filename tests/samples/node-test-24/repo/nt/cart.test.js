const { describe, it, test, before } = require('node:test');
const assert = require('node:assert');
const { total, load } = require('../src/cart');

describe('cart', () => {
  it('loads', () => { load('{'); });
  it('counts', () => { assert.deepStrictEqual({ count: 0 }, { count: 1 }); });
  it('later', { todo: true }, () => { throw new Error('not yet'); });
});
describe('checkout', () => {
  before(() => { total({}); });
  it('pays', () => {});
});
test('parent', async (t) => {
  await t.test('child', () => { assert.strictEqual(1, 2); });
});
test('settles', { timeout: 20 }, () => new Promise((done) => setTimeout(done, 200)));
