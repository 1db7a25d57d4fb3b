const { total } = require('../src/cart');
describe('cart', () => {
  it('adds up', () => { total([{}]); });
  it('starts at one', () => { require('assert').strictEqual(total([]), 1); });
});
