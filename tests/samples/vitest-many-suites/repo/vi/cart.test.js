import { describe, test, expect, beforeAll, beforeEach } from 'vitest';
import { total, load } from '../src/cart';

describe('cart', () => {
  test('loads', () => {
    console.error(new Error('handled'));
    load('{');
  });
  test.each([1, 2])('is empty %i', () => {
    total({});
  });
  test('counts', () => {
    expect.soft({ count: 0 }).toEqual({ count: 1 });
    expect.soft(1).toBe(2);
  });
  test('settles', () => new Promise(() => {}), 50);
  test('forgets', () => { Promise.reject(new RangeError('late')); });
});

describe('checkout', () => {
  beforeAll(() => { throw new Error('no database'); });
  test('pays', () => {});
});
