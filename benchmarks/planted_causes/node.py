"""The bugs in JavaScript and TypeScript."""

from planted_causes import Bug

NODE = (
    Bug(
        name="async race",
        run="-- node wallet.mjs",
        files={
            "wallet.mjs": """
                import assert from "node:assert";
                import { stat } from "node:fs/promises";

                const wallet = { balance: 100, paid: 0 };

                async function pay(amount) {
                  const before = wallet.balance;
                  await stat(".");
                  wallet.balance = before - amount;
                  wallet.paid += 1;
                }

                await Promise.all([pay(10), pay(10)]);
                assert.equal(wallet.balance, 80);
            """
        },
        control=("wallet.mjs", "const before"),
        observations={
            "unfinished": ("wallet.mjs", "assert.equal", "wallet.paid < 2"),
            "overwritten": ("wallet.mjs", "wallet.balance = before", "wallet.balance !== before"),
            "bad_amount": ("wallet.mjs", "wallet.paid += 1", "amount !== 10"),
        },
        hypotheses=(
            ("A payment is not awaited.", "unfinished", "overwritten bad_amount"),
            ("Both payments start from the same balance.", "overwritten", "unfinished bad_amount"),
            ("An amount is wrong.", "bad_amount", "unfinished overwritten"),
        ),
        cause="H2",
    ),
    Bug(
        name="sorted as text, in Vitest",
        run="-- node_modules/.bin/vitest run",
        files={
            "package.json": '{"type": "module"}',
            "median.ts": """
                export function median(values: number[]): number {
                  const sorted = [...values].sort();
                  const middle = Math.floor(sorted.length / 2);
                  return sorted[middle];
                }
            """,
            "median.test.ts": """
                import { expect, test } from "vitest";
                import { median } from "./median";

                test("even", () => expect(median([1, 2, 3, 4])).toBe(3));
                test("latency", () => expect(median([9, 10, 100])).toBe(10));
            """,
        },
        control=("median.ts", "const sorted"),
        observations={
            "off_centre": ("median.ts", "return sorted", "middle * 2 + 1 !== sorted.length"),
            "strings": ("median.ts", "const middle", "values.some((each) => typeof each !== 'number')"),
            "out_of_order": ("median.ts", "const middle", "sorted.some((each, at) => each < sorted[at - 1])"),
        },
        hypotheses=(
            ("The index is off by one.", "off_centre", "strings out_of_order"),
            ("The values arrive as strings.", "strings", "off_centre out_of_order"),
            ("Numbers are sorted as text.", "out_of_order", "off_centre strings"),
        ),
        cause="H3",
    ),
    Bug(
        name="stateful pattern, in Jest",
        run="-- node_modules/.bin/jest",
        files={
            "package.json": "{}",
            "codes.js": r"""
                const CODE = /^[A-Z]{2}\d+$/g;

                function isValid(code) {
                  const text = String(code);
                  return CODE.test(text);
                }

                module.exports = { isValid };
            """,
            "codes.test.js": """
                const { isValid } = require("./codes");

                test("spaces", () => expect(isValid("AB1 ")).toBe(false));
                test("import", () => expect(["AB1", "CD22"].filter(isValid)).toHaveLength(2));
            """,
        },
        control=("codes.js", "const text"),
        observations={
            "padded": ("codes.js", "return CODE", "text !== text.trim()"),
            "starts_late": ("codes.js", "return CODE", "CODE.lastIndex > 0"),
            "lower_case": ("codes.js", "return CODE", "text !== text.toUpperCase()"),
        },
        hypotheses=(
            ("A code has a stray space.", "padded", "starts_late lower_case"),
            ("The pattern goes on from its last match.", "starts_late", "padded lower_case"),
            ("A code is in lower case.", "lower_case", "padded starts_late"),
        ),
        cause="H2",
    ),
    Bug(
        name="service that adds text",
        run="--serve 'node app.cjs {port}' --ready http://127.0.0.1:{port}/ --passes-if 'items 3$' "
        "-- curl -s http://127.0.0.1:{port}/add?count=2",
        files={
            "app.cjs": """
                const http = require("node:http");
                const cart = { items: 1, adds: 0 };

                function add(count) {
                  cart.adds += 1;
                  cart.items += count;
                  return cart.items;
                }

                http.createServer((request, response) => {
                  const count = new URL(request.url, "http://localhost").searchParams.get("count");
                  response.end(count ? `items ${add(count)}` : "up");
                }).listen(Number(process.argv[2]), "127.0.0.1");
            """
        },
        control=("app.cjs", "cart.adds += 1"),
        observations={
            "repeated": ("app.cjs", "return cart", "cart.adds > 1"),
            "old_items": ("app.cjs", "cart.items += count", "cart.adds === 1 && cart.items !== 1"),
            "text": ("app.cjs", "cart.items += count", "typeof count === 'string'"),
        },
        hypotheses=(
            ("The request is handled many times.", "repeated", "old_items text"),
            ("The cart holds items from before.", "old_items", "repeated text"),
            ("The count is text, and is joined on.", "text", "repeated old_items"),
        ),
        cause="H3",
    ),
    Bug(
        name="shallow copy in a child",
        run="-- node main.cjs",
        files={
            "main.cjs": """
                const assert = require("node:assert");
                const { execFileSync } = require("node:child_process");

                const printed = execFileSync(process.execPath, ["limits.cjs"], { encoding: "utf8" });
                assert.equal(printed.trim(), "3");
            """,
            "limits.cjs": """
                const DEFAULTS = { retry: { most: 3 } };

                function settingsFor(most) {
                  const settings = { ...DEFAULTS };
                  if (most) settings.retry.most = most;
                  return settings;
                }

                settingsFor(9);
                console.log(String(settingsFor(Number(process.env.SHOP_RETRIES)).retry.most));
            """,
        },
        control=("limits.cjs", "const settings"),
        observations={
            "variable_set": ("limits.cjs", "return settings", "process.env.SHOP_RETRIES !== undefined"),
            "defaults_changed": ("limits.cjs", "return settings", "DEFAULTS.retry.most !== 3"),
            "same_object": ("limits.cjs", "return settings", "settings === DEFAULTS"),
            "inner_only": (
                "limits.cjs",
                "return settings",
                "settings !== DEFAULTS && settings.retry === DEFAULTS.retry",
            ),
        },
        hypotheses=(
            ("A variable overrides the limit.", "variable_set", "defaults_changed same_object"),
            ("The defaults themselves are returned.", "same_object defaults_changed", "variable_set inner_only"),
            ("The copy shares its inner object.", "defaults_changed inner_only", "variable_set same_object"),
        ),
        cause="H3",
    ),
)
