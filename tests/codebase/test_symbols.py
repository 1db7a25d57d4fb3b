import textwrap
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleuth.codebase import syntax
from sleuth.codebase.index.units import cut
from sleuth.codebase.symbols import enclosing, symbols_in

SOURCES = {
    "a.py": (
        """
        @decorated(1)
        async def load(a):
            def inner(): pass
        class Cart(Base):
            @property
            def total(self): return 1
        """,
        "load 1-3, load.inner 3-3, Cart 4-6, Cart.total 5-6",
    ),
    "a.js": (
        """
        const load = async (x) => x
        const Cart = class {
          #sum() {}
          static of = () => {}
        }
        Cart.prototype.add = function () {}
        app.get("/", (request) => {
          items.map((item) => item)
        })
        """,
        "load 1-1, Cart 2-5, Cart.#sum 3-3, Cart.of 4-4, Cart.add 6-6, app.get(…) 7-9",
    ),
    "a.tsx": (
        """
        export const View: FC<P> = ({ a }) => <div>{a}</div>
        type Row = { a: 1 }
        export class Store {
          @Input()
          save<T>(): void {}
        }
        """,
        "View 1-1, Row 2-2, Store 3-6, Store.save 4-5",
    ),
    "a.go": (
        """
        package p
        type Set[T any] struct{}
        func (s *Set[T]) Add() {}
        func main() {}
        """,
        "Set 2-2, Set.Add 3-3, main 4-4",
    ),
    "a.rs": (
        """
        impl<'a, T> Show for &'a mut Till<T> {
            #[inline]
            fn show(&self) {}
        }
        cfg_io! {
            pub fn read() {}
        }
        """,
        "Till 1-4, Till.show 2-3, read 6-6",
    ),
    "A.java": (
        """
        class Bill<T> extends Base {
          static { load(); }
          @Override
          public void split() {}
          record Part(int a) { Part {} }
        }
        """,
        "Bill 1-6, Bill.static 2-2, Bill.split 3-4, Bill.Part 5-5, Bill.Part.Part 5-5",
    ),
    "a.kt": (
        """
        class Bill(val x: Int) {
            init { check() }
            val total: Int
                get() = x
        }
        fun String.slug() = this
        """,
        "Bill 1-5, Bill.init 2-2, Bill.total 3-4, slug 6-6",
    ),
    "a.c": (
        """
        #define TWICE(x) (2 * x)
        static const char *
        label(int a) { return 0; }
        int (*pick(void))(int) { return 0; }
        """,
        "TWICE 1-1, label 2-3, pick 4-4",
    ),
    "a.cpp": (
        """
        template <typename T>
        T first(T a) { return a; }
        class Till { bool operator==(const Till& o) const { return true; } };
        std::vector<int>& Till::rows() { return v; }
        TEST(Till, Rounds) { check(); }
        """,
        "first 1-2, Till 3-3, Till.operator== 3-3, Till.rows 4-4, Till.Rounds 5-5",
    ),
    "a.cs": (
        """
        public class Bill {
          public async Task Pay() { int Fee() => 1; }
          public int Total => 1;
          public int Id { get; set; }
        }
        """,
        "Bill 1-5, Bill.Pay 2-2, Bill.Pay.Fee 2-2, Bill.Total 3-3",
    ),
    "a.rb": (
        """
        class Shop::Wallet
          def self.open; end
          def empty? = true
        end
        """,
        "Shop.Wallet 1-4, Shop.Wallet.open 2-2, Shop.Wallet.empty? 3-3",
    ),
    "a.php": (
        """
        <?php
        class Bill { public function __construct() {} }
        function total() {}
        """,
        "Bill 2-2, Bill.__construct 2-2, total 3-3",
    ),
}


def source(path):
    return textwrap.dedent(SOURCES[path][0]).lstrip("\n")


@pytest.mark.parametrize("path", SOURCES)
def test_names_and_lines(path):
    assert (
        ", ".join(f"{each.name} {each.start}-{each.end}" for each in symbols_in(path, source(path))) == SOURCES[path][1]
    )


def test_the_innermost_function_encloses_a_line():
    symbols = symbols_in("a.py", source("a.py"))
    assert [getattr(enclosing(symbols, line), "name", None) for line in (1, 3, 4, 6)] == [
        "load",
        "load.inner",
        None,
        "Cart.total",
    ]
    assert enclosing(symbols, 6).header == 4


def test_rusts_tests_are_marked():
    text = "fn real() {}\n#[cfg(test)]\nmod tests {\n    fn helper() {}\n}\n#[tokio::test]\nasync fn checks() {}\n"
    assert [each.name for each in symbols_in("lib.rs", text) if not each.is_test] == ["real"]


def test_a_syntax_error_hides_no_other_function():
    names = {
        each.name for each in symbols_in("a.py", "def first():\n    return 1\n\nx = = 2\n\ndef last():\n    pass\n")
    }
    assert names == {"first", "last"}


def test_a_large_file_is_parsed_whole():
    text = "".join(f"const é{number} = require('ü')\nfunction f{number}() {{}}\n" for number in range(2000))
    assert [each.name for each in symbols_in("a.js", text)] == [f"f{number}" for number in range(2000)]


@pytest.mark.parametrize(("path", "line"), [("a.rs", "// a\n# b\n"), ("a.py", "(\n")])
def test_text_that_sends_the_parser_quadratic_is_given_up(monkeypatch, path, line):
    monkeypatch.setattr(syntax, "MAX_SECONDS", 0.2)
    started = time.process_time()
    assert symbols_in(path, line * 100_000) == []
    assert time.process_time() - started < 3


@given(st.sampled_from(sorted(SOURCES)), st.data())
def test_any_damage_leaves_every_line_in_a_unit(path, data):
    text = source(path)
    start = data.draw(st.integers(0, len(text)))
    text = (
        text[:start] + data.draw(st.text("{}()\n\"'/*#é ", max_size=5)) + text[start + data.draw(st.integers(0, 30)) :]
    )
    lines = text.encode().split(b"\n")
    units, owners = cut(symbols_in(path, text), lines)
    assert len(owners) == len(lines)
    assert all(1 <= unit.start <= unit.end <= len(lines) for unit in units)
    assert all(owner >= 0 for owner, line in zip(owners, lines, strict=True) if line.strip())
