"""Faults for `debug` in the JavaScript and TypeScript projects."""

from planted.case import case, fault
from planted.edits import append, before, cut, swap

LEAVES_A_VARIABLE = """
    test('reads a value with spaces', () => {
      process.env.BAR = 'two words';
      const tool = new commander.Command().addOption(new commander.Option('--title <text>').env('BAR'));
      assert.equal(tool.parse([], { from: 'user' }).opts().title, 'two words');
    });
"""
RESTORES_A_VARIABLE = """
    test('reads an empty value', (t) => {
      process.env.TITLE = '';
      t.after(() => delete process.env.TITLE);
      const tool = new commander.Command().addOption(new commander.Option('--title <text>').env('TITLE'));
      assert.equal(tool.parse([], { from: 'user' }).opts().title, '');
    });
"""
LEAVES_A_STUB = """
    test("keeps the text when decoding throws", () => {
      vi.stubGlobal("decodeURIComponent", () => {
        throw new URIError("malformed");
      });
      expect(decode("a%20b")).toBe("a%20b");
    });
"""
RANDOM_WORDS = """
    test("kebab case survives camel case", () => {
      const words = ["user", "id", "x", "list", "2d"];
      const pick = () => words[Math.floor(Math.random() * words.length)];
      const name = [pick(), pick(), pick(), pick()].join("-");
      expect(kebabCase(camelCase(name))).toBe(name);
    });
"""
FRACTION = """
    test("a fraction keeps its point", () => {
      expect(withQuery("/map", { zoom: 1.5 })).toBe("/map?zoom=1.5");
    });
"""
MANY_CANDIDATES = """
    import { suggestSimilar } from '../lib/suggestSimilar.js';

    const known = Array.from({ length: 800 }, (_, number) => `task-${number}-`.repeat(70));
    console.log(suggestSimilar('deploy-'.repeat(40), known) || 'no suggestion');
"""

CASES = [
    case(
        "commander-order-variable",
        "{test} tests/options.env.test.js tests/options.bool.test.js",
        fault(
            before("tests/options.env.test.js", 5, LEAVES_A_VARIABLE),
            cause="order",
            polluters=("reads a value with spaces",),
        ),
        decoys=(before("tests/options.env.test.js", 4, RESTORES_A_VARIABLE),),
        alone="{test} --test-name-pattern 'when env undefined' tests/options.env.test.js",
    ),
    case(
        "ufo-order-stub",
        "{test} test/encoding.test.ts",
        fault(
            swap("test/encoding.test.ts", 1, "test }", "test, vi }"),
            before("test/encoding.test.ts", 13, LEAVES_A_STUB),
            cause="order",
            polluters=("keeps the text when decoding throws",),
        ),
        alone="{test} test/encoding.test.ts -t '^(?!.*keeps the text)'",
    ),
    case(
        "scule-seed-random-data",
        "{test} test/scule.test.ts",
        fault(append("test/scule.test.ts", RANDOM_WORDS), cause="random-seed"),
        intermittent=True,
    ),
    case(
        "commander-configuration-default",
        "{test} tests/help.minWidthToWrap.test.js tests/help.boxWrap.test.js",
        fault(swap("lib/help.js", 16, "40", "60")),
        good=True,
    ),
    case(
        "ufo-configuration-variable",
        "{test} test/query.test.ts",
        fault(
            swap("src/query.ts", 137, '"&"', 'process.env.QUERY_SEPARATOR ?? "&"'),
            variables=("QUERY_SEPARATOR",),
        ),
        environment={"QUERY_SEPARATOR": ";", "BASE_URL": "/app/"},
    ),
    case(
        "ufo-configuration-locale",
        "{test} test/query.test.ts",
        fault(
            swap("src/query.ts", 99, "String(value)", "value.toLocaleString()"), cause="locale", variables=("LC_ALL",)
        ),
        given=(append("test/query.test.ts", FRACTION),),
        environment={"LC_ALL": "de_DE.UTF-8"},
    ),
    case(
        "commander-slowness-early-exit",
        "node examples/many-commands.js",
        fault(cut("lib/suggestSimilar.js", 9), cut("lib/suggestSimilar.js", 10)),
        given=(append("examples/many-commands.js", MANY_CANDIDATES),),
        slower_than=1.5,
    ),
    case(
        "ufo-two-regressions",
        "{test} test/query.test.ts test/trailing-slash.test.ts",
        fault(swap("src/query.ts", 134, "undefined", "null")),
        fault(swap("src/utils.ts", 157, "-1", "-2")),
    ),
]
