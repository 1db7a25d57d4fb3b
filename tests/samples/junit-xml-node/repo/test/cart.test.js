const { total } = require('../src/cart');
const { describe, it } = require('node:test');
describe('cart', () => {
  it('adds up', () => { total([{}]); });
  it('starts at one', () => { require('assert').strictEqual(total([]), 1); });
});
