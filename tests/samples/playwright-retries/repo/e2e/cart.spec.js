const { test, expect } = require('@playwright/test');

test.describe('cart', () => {
  test('shows the total', async ({ page }) => {
    await page.setContent('<p id="total">$2.5</p>');
    await expect(page.locator('#total')).toHaveText('$2.50');
  });
  test('pays', async ({ page }) => {
    test.setTimeout(2500);
    await test.step('press', () => page.getByRole('button', { name: 'Pay' }).click());
  });
  test('warms up', ({}, info) => {
    expect(info.retry).toBe(1);
  });
});

test.describe('checkout', () => {
  test.beforeEach(() => {
    require('../src/cart').load('{');
  });
  test('ships', () => {});
});
