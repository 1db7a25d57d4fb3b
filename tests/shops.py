"""One small shop in three languages. Its tests pass, until a test of ours plants a regression."""

from dataclasses import dataclass

from support import commit, require, require_node_packages, write

PYTHON = {
    "shop/__init__.py": "",
    "shop/pricing.py": """
        RATES = {
            'VIP': 20,
            'STAFF': 30,
        }


        def discount(coupon):
            return RATES[coupon.upper()]


        def shipping(weight):
            return 5 if weight <= 10 else 9
    """,
    "shop/cart.py": """
        from shop.pricing import discount, shipping


        class Cart:
            def __init__(self, price):
                self.price = price

            def total(self, coupon, weight):
                return self.price - discount(coupon) + shipping(weight)
    """,
    "shop/export.py": """
        import os


        def bucket():
            return os.environ.get('EXPORT_BUCKET', 'local')
    """,
    "shop/jobs.py": """
        import time

        POLL_SECONDS = 0.01


        def wait_for_job():
            time.sleep(POLL_SECONDS)
            return 'done'
    """,
    "tests/conftest.py": """
        import pytest

        from shop.cart import Cart


        @pytest.fixture
        def cart():
            return Cart(price=100)
    """,
    "tests/test_shop.py": """
        from concurrent.futures import ThreadPoolExecutor

        from shop.export import bucket
        from shop.jobs import wait_for_job


        def test_total(cart):
            assert cart.total('vip', 10) == 85


        def test_bucket():
            assert bucket()


        def test_job():
            assert ThreadPoolExecutor().submit(wait_for_job).result(timeout=1) == 'done'
    """,
}

JAVASCRIPT = {
    "package.json": '{"name": "shop", "scripts": {"test": "jest"}}',
    "data/rates.json": '{\n  "VIP": 20\n}\n',
    "src/pricing.js": """
        const fs = require('fs');

        const SHIPPING = 5;

        function discount(coupon) {
          return JSON.parse(fs.readFileSync('data/rates.json'))[coupon];
        }

        function total(price, coupon) {
          return price - discount(coupon) + SHIPPING;
        }

        module.exports = { total };
    """,
    "src/store.js": """
        function openStore() {
          return { items: [] };
        }

        module.exports = { openStore };
    """,
    "src/jobs.js": """
        const POLL_MS = 10;

        function waitForJob() {
          return new Promise((resolve) => setTimeout(() => resolve('done'), POLL_MS));
        }

        module.exports = { waitForJob };
    """,
    "test/shop.test.js": """
        const { waitForJob } = require('../src/jobs');
        const { total } = require('../src/pricing');
        const { openStore } = require('../src/store');

        describe('cart', () => {
          test('totals (with a coupon)', () => {
            expect(total(100, 'VIP')).toBe(85);
          });

          test('finishes its job', async () => {
            expect(await waitForJob()).toBe('done');
          }, 1000);
        });

        describe('store', () => {
          let store;
          beforeEach(() => {
            store = openStore();
          });

          test('starts empty', () => {
            expect(store.items).toEqual([]);
          });
        });
    """,
}

GO = {
    "go.mod": "module example.com/shop\n\ngo 1.19\n",
    "cart/pricing.go": """
        package cart

        const shipping = 5

        func discount(price int) int {
            return price / 5
        }

        func Total(price int) int {
            return price - discount(price) + shipping
        }
    """,
    "cart/store.go": """
        package cart

        import (
            "errors"
            "os"
            "time"
        )

        const pollInterval = 10 * time.Millisecond

        func Rates() ([]byte, error) {
            return os.ReadFile("rates.json")
        }

        func OpenStore(size int) error {
            if size > 100 {
                return errors.New("store too large")
            }
            return nil
        }

        func RunJob(done chan<- bool) {
            time.Sleep(pollInterval)
            done <- true
        }
    """,
    "cart/rates.json": "{}\n",
    "cart/cart_test.go": """
        package cart

        import (
            "testing"
            "time"
        )

        func TestTotal(t *testing.T) {
            t.Run("with a coupon", func(t *testing.T) {
                if got := Total(100); got != 85 {
                    t.Errorf("Total(100) = %d, want %d", got, 85)
                }
            })
        }

        func TestRates(t *testing.T) {
            if _, err := Rates(); err != nil {
                t.Fatal(err)
            }
        }

        func setupStore(t *testing.T) {
            if err := OpenStore(50); err != nil {
                t.Fatal(err)
            }
        }

        func TestStore(t *testing.T) {
            setupStore(t)
        }

        func TestJob(t *testing.T) {
            done := make(chan bool, 1)
            go RunJob(done)
            select {
            case <-done:
            case <-time.After(time.Second):
                t.Fatal("timed out waiting for the job")
            }
        }
    """,
}

BROWSER = {
    "package.json": '{"name": "shop"}',
    "playwright.config.js": """
        const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync'];
        const launchOptions = { executablePath: process.env.CHROMIUM, args: quiet };
        module.exports = { reporter: 'list', use: { launchOptions, actionTimeout: 2000 } };
    """,
    "public/cart.html": """
        <h1>Cart</h1>
        <p id="total">85</p>
        <button data-testid="checkout">Pay</button>
    """,
    "e2e/cart.spec.js": """
        const fs = require('fs');
        const { test, expect } = require('@playwright/test');

        test('pays', async ({ page }) => {
          await page.setContent(fs.readFileSync('public/cart.html', 'utf8'));
          await expect(page.locator('#total')).toHaveText('85', { timeout: 2000 });
          await page.getByTestId('checkout').click();
        });
    """,
}


@dataclass(frozen=True)
class Shop:
    files: dict
    command: str
    unrelated: tuple
    """A file that no test reaches, and a line for it with `{}` for a number."""


SHOPS = {
    "pytest": Shop(PYTHON, "python -m pytest", ("shop/banner.py", "BANNER_TIMEOUT = {}\n")),
    "jest": Shop(JAVASCRIPT, "node_modules/.bin/jest", ("src/banner.js", "exports.bannerTimeout = {};\n")),
    "vitest": Shop(
        JAVASCRIPT | {"vitest.config.mjs": "export default { test: { globals: true } };\n"},
        "node_modules/.bin/vitest run",
        ("src/banner.js", "exports.bannerTimeout = {};\n"),
    ),
    "go": Shop(GO, "go test ./...", ("banner/banner.go", "package banner\n\nconst Timeout = {}\n")),
    "playwright": Shop(BROWSER, "node_modules/.bin/playwright test", ("public/help.html", "<p>Call {}</p>\n")),
}


def open_shop(root, runner):
    """Commits the shop, and returns the commit and the variables that its runner needs."""
    if runner == "go":
        require("go")
    elif runner != "pytest":
        require_node_packages(root, runner)
    env = {"CHROMIUM": require("chromium")} if runner == "playwright" else {}
    write(root, {".gitignore": "node_modules\ntest-results\n.pytest_cache\n"})
    return commit(root, "Open the shop", SHOPS[runner].files), env


def edit(root, path, old, new):
    text = (root / path).read_text()
    assert old in text
    (root / path).write_text(text.replace(old, new))


def unrelated_commits(root, runner, *numbers):
    path, text = SHOPS[runner].unrelated
    for number in numbers:
        commit(root, "Adjust the banner", {path: text.format(number), "README.md": f"Shop {number}\n"})
