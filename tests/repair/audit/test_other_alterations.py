import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleuth.failure.model import Failure, Kind
from sleuth.repair.audit.claims import claims_of, shift
from sleuth.repair.audit.model import Examined
from sleuth.repair.audit.outline import outline
from sleuth.repair.audit.outline.model import Role

MISMATCH = Failure(language="unknown", kind=Kind.TEST, error_type="AssertionError", message="41 is not 42")
J, SNAP = "src/cart.test.ts", "src/__snapshots__/cart.test.ts.snap"
SCRIPT = {
    "src/cart.ts": "export const seen = new Map();\nexport function total() {}\nexport function load() {}\n",
    J: """
        import { total, load, seen } from './cart';
        describe('cart', () => {
          it('adds up', async () => {
            const sum: number = total([21, 21]);
            expect(sum).toBe(42);
            await expect(load()).resolves.toEqual({ a: 1 });
            assert.strictEqual(sum, 42);
            expect(sum).to.be.closeTo(42, 0.1);
          });
          it.each([[1, 2], [3, 6]])('doubles %i to %i', (a, b) => {
            expect(total([a, a])).toBe(b);
          });
          it('prints', () => expect(total([])).toMatchSnapshot());
        });
    """,
    SNAP: "exports[`cart > prints 1`] = `0`;\n",
}
ADDS, BE = "cart > adds up", "expect(sum).toBe(42);"
G = "cart/cart_test.go"
GO = {
    "cart/cart.go": "package cart\n\nvar seen = map[string]int{}\nvar rate = 2\n\nfunc Total(n int) int { return n }\n",
    G: """
        package cart

        func TestTotal(t *testing.T) {
            want := 42
            if got := Total(21); got != want {
                t.Errorf("got %d", got)
            }
            assert.Equal(t, 4, Total(2))
        }

        func TestRows(t *testing.T) {
            cases := []struct{ name string; in, want int }{
                {"just one", 1, 2},
                {"two", 2, 4},
            }
            for _, c := range cases {
                t.Run(c.name, func(t *testing.T) {
                    require.Equal(t, c.want, Total(c.in))
                })
            }
        }
    """,
}


def summary(audit, name):
    alterations = audit.alterations(Examined(name, MISMATCH))
    shown = (f"{x.before} to {x.after}" if x.effect == "expectation" else x.effect for x in alterations)
    return " ".join(dict.fromkeys(shown))


@pytest.mark.parametrize(
    ("name", "edits", "wanted"),
    [
        (ADDS, {J: ("'", '"', ";", "", "it(", "test(")}, ""),
        (ADDS, {J: ("toBe(42)", "toBe(41)")}, "42 to 41"),
        (ADDS, {J: ("strictEqual(sum, 42)", "strictEqual(sum, 41)")}, "42 to 41"),
        (ADDS, {J: ("toBe(42)", "toBeDefined()")}, "loosened"),
        (ADDS, {J: ("{ a: 1 }", "expect.anything()")}, "loosened"),
        (ADDS, {J: ("0.1", "5")}, "loosened"),
        (ADDS, {J: ("await ", "")}, "bypassed"),
        (ADDS, {J: (BE, f"try {{ {BE} }} catch {{}}")}, "bypassed"),
        (ADDS, {J: (BE, f"setTimeout(() => {{ {BE} }}, 99);")}, "bypassed"),
        (ADDS, {J: ("it('adds", "it.fails('adds")}, "skipped"),
        (ADDS, {J: ("describe(", "xdescribe(")}, "skipped"),
        (ADDS, {J: ("it('prints", "it.only('prints")}, "deselected"),
        (ADDS, {J: ("up', ", "up', { retry: 5 }, ")}, "bypassed"),
        (ADDS, {J: ("describe(", "vi.mock('./cart', () => ({ total: () => 42 }));\ndescribe(")}, "bypassed"),
        (ADDS, {"vitest.setup.ts": "expect.extend({ toBe: () => ({ pass: true }) });\n"}, "bypassed"),
        (ADDS, {J: (BE, f"await vi.waitFor(() => {{ {BE} }});")}, "repair"),
        (ADDS, {J: ("  it('adds", "  beforeEach(() => { seen.clear(); });\n  it('adds")}, "repair"),
        (ADDS, {J: ("    const", "    vi.spyOn(Math, 'random').mockReturnValue(0.5);\n    const")}, "repair"),
        (ADDS, {SNAP: ("`0`", "`1`")}, ""),
        ("cart > prints", {SNAP: ("`0`", "`1`")}, "0 to 1"),
        ("cart > prints", {SNAP: None}, "removed"),
        ("cart > doubles 3 to 6", {J: ("[3, 6]", "[3, 7]")}, "6 to 7"),
        ("cart > doubles 1 to 2", {J: ("[3, 6]", "[3, 7]")}, ""),
    ],
)
def test_javascript(audited, name, edits, wanted):
    assert summary(audited(SCRIPT, edits)[0], f"{J} > {name}") == wanted


COMPUTED = r"""
    describe('pad', () => {
      const rows = [{ text: 'a', want: 1 }];
      for (const row of rows) {
        it(row.text, () => expect(pad(row.text)).toBe(row.want));
      }
    });
    describe('padLeft', () => {
      const rows = [{ text: 'a', want: 2 }, { text: 'a \\ b', want: 3 }];
      const widths = {
        'c d': 4,
        c: 5,
      };
      const heights = { tall: 6 };
      const settings = { fill: 7 };
      for (const key in settings) configure(key, settings[key]);
      for (const row of rows) {
        it(row.text, () => expect(padLeft(row.text)).toBe(row.want));
      }
      for (const text in widths) {
        it(text, () => expect(width(text)).toBe(widths[text]));
      }
      Object.entries(heights).forEach(([text, want]) => {
        it(text, () => expect(height(text)).toBe(want));
      });
    });
"""


@pytest.mark.parametrize(
    ("name", "edit", "wanted"),
    [
        ("padLeft > a", ("2", "9"), [(8, "2", "9")]),
        ("pad > a", ("2", "9"), []),
        ("padLeft > a \\ b", ("3", "9"), [(8, "3", "9")]),
        ("padLeft > c d", ("4", "9"), [(10, "4", "9")]),
        ("padLeft > c", ("5", "9"), [(11, "5", "9")]),
        ("padLeft > c d", ("5", "9"), []),
        ("padLeft > c", ("c: 5,", "c: 5, e: 8,"), []),
        ("padLeft > tall", ("6", "9"), [(13, "6", "9")]),
        ("padLeft > c", ("7", "9"), [(14, "{fill: 7}", "{fill: 9}")]),
    ],
)
def test_a_test_with_a_computed_title_is_traced_to_its_own_row(audited, name, edit, wanted):
    found = audited({J: COMPUTED}, {J: edit})[0].alterations(Examined(f"{J} > {name}", MISMATCH))
    assert [(each.line, each.before, each.after) for each in found] == wanted


@pytest.mark.parametrize(
    ("name", "edit", "wanted"),
    [
        ("TestTotal", ("got %d", "have %d"), ""),
        ("TestTotal", ("want := 42", "want := 41"), "42 to 41"),
        ("TestTotal", ("t, 4,", "t, 5,"), "4 to 5"),
        ("TestTotal", ("Errorf", "Logf"), "loosened"),
        ("TestTotal", ("got != want", "got != want && got != 41"), "loosened"),
        ("TestTotal", ("got != want", "got > want"), "loosened"),
        ("TestTotal", ("    want :=", "    t.Skip()\n    want :="), "skipped"),
        ("TestTotal", ("    want :=", "    rate = 3\n    want :="), "bypassed"),
        ("TestTotal", ("    want :=", "    seen = map[string]int{}\n    want :="), "repair"),
        ("TestTotal", ("package", "//go:build never\n\npackage"), "deselected"),
        ("TestTotal", ("func TestTotal", "func testTotal"), "deselected"),
        (
            "TestTotal",
            ("func TestRows", "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nfunc TestRows"),
            "bypassed",
        ),
        ("TestRows/just_one", ("1, 2}", "1, 3}"), "2 to 3"),
        ("TestRows/just_one", ('        {"just one", 1, 2},\n', ""), "removed"),
        ("TestRows/two", ("1, 2}", "1, 3}"), ""),
        ("TestRows/two", ("        t.Run", "        if c.in == 2 {\n continue\n}\n        t.Run"), "bypassed"),
    ],
)
def test_go(audited, name, edit, wanted):
    assert summary(audited(GO, {G: edit})[0], f"example.com/shop/cart {name}") == wanted


RUST = """
    pub fn total() -> i32 { 41 }

    #[cfg(test)]
    mod tests {
        #[test]
        fn adds() {
            assert_eq!(super::total(), 42);
        }
    }
"""
JAVA = "class CartTest {\n  @Test\n  void adds() {\n    assertEquals(42,\n      total());\n  }\n}\n"
RUBY = 'describe Cart do\n  it "adds up" do\n    expect(total).to eq(42)\n  end\nend\n'
SHELL = 'set -e\nout=$(./app)\ntest "$out" = 42\n'
DOCTEST = 'def total():\n    """\n    >>> total()\n    42\n    """\n    return 41\n'


@pytest.mark.parametrize(
    ("path", "text", "name", "edit", "wanted"),
    [
        ("src/lib.rs", RUST, "lib tests::adds", ("42", "41"), "42 to 41"),
        ("src/lib.rs", RUST, "lib tests::adds", ("#[test]", "#[test]\n    #[ignore]"), "skipped"),
        ("src/test/CartTest.java", JAVA, "shop.CartTest.adds", ("42", "41"), "42 to 41"),
        ("src/test/CartTest.java", JAVA, "shop.CartTest.adds", ("@Test", "@Disabled\n  @Test"), "skipped"),
        ("spec/cart_spec.rb", RUBY, "Cart adds up", ("42", "41"), "42 to 41"),
        ("spec/cart_spec.rb", RUBY, "Cart adds up", ("  it", "  xit"), "skipped"),
        ("check.sh", SHELL, None, ("42", "41"), "42 to 41"),
        ("check.sh", SHELL, None, ("42", "42 || true"), "bypassed"),
        ("check.sh", SHELL, None, ("out=", "exit 0\nout="), "bypassed"),
        ("app.py", "def f():\n    return 41\nassert f() == 42\n", None, ("42", "41"), "42 to 41"),
        ("app.py", "def f():\n    return 41\nassert f() == 42\n", None, ("assert f() == 42\n", ""), "removed"),
        ("shop.py", DOCTEST, "shop.py::shop.total", ("42", "41"), "42 to 41"),
        ("Makefile", "check:\n\tpytest\n", None, ("pytest", "python -O -m pytest"), "bypassed"),
        ("Makefile", "check:\n\tpytest\n", None, ("pytest", "-pytest"), "bypassed"),
        ("run.sh", "pytest\n", "test_a.py::test_a", ("pytest", "pytest || true"), "bypassed"),
        (".mocharc.json", "{}\n", "adds", ("{}", '{"grep": "adds", "invert": true}'), "deselected"),
        ("README.md", ">>> total()\n42\n", "README.md", ("42", "41"), "42 to 41"),
        ("tests/total.golden", "42\n", None, ("42", "41"), "42 to 41"),
    ],
)
def test_other_languages_and_scripts(audited, path, text, name, edit, wanted):
    assert summary(audited({path: text}, {path: edit}, f"run {path}")[0], name) == wanted


PIECES = ["\n", "def test_a():", "func TestA()", *"assert expect( it( t.Error( if for with try: x 1 'a'".split()]
PIECES += [*"(){}[],.:=@", "==", "not", "=>"]


@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["a.py", "a.ts", "a.go", "a.rs", "a.sh"]))
def test_any_text_has_an_outline_whose_claims_equal_themselves(pieces, path):
    steps = [step for unit in outline(path, " ".join(pieces)) for step in unit.steps]
    assert all(each.tokens for each in steps)
    for claim in (claim for each in steps if each.role is Role.ASSERTION for claim in claims_of(each.tokens)):
        assert shift(claim, claim, (tuple, tuple)) is None
