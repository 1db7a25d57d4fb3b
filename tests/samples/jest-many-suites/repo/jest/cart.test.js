const { total, load } = require('../src/cart');

describe('cart', () => {
  test('loads', () => {
    console.error(new Error('handled'));
    load('{');
  });
  test.each([1])('has %i item', (count) => {
    expect({ count: total({ items: [] }) }).toEqual({ count });
  });
  test('settles', () => new Promise(() => {}), 50);
  test('snapshot', () => {
    expect('a').toMatchInlineSnapshot(`"b"`);
  });
  test('asserts', () => { require('assert').strictEqual(1, 2); });
});

describe('checkout', () => {
  beforeEach(() => {
    total({});
  });
  test('pays', () => { expect(1).toBe(2); });
});
