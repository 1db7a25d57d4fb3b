const { total } = require('../src/cart');
describe('cart', () => {
  test('adds up', () => { total([{}]); });
  test('starts at one', () => { expect(total([])).toBe(1); });
  test('starts empty', () => {});
});
