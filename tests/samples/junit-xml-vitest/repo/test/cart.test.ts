import { describe, expect, test } from 'vitest';
import { total } from '../src/cart';
describe('cart', () => {
  test('adds up', () => { total([{}]); });
  test('starts at one', () => { expect(total([])).toBe(1); });
});
