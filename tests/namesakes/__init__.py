"""For each test runner, a project with one failing test among tests whose names are nearly the same.

Every test appends a word to the file that RAN names. The failing one's is `target`, and `elsewhere` is in another file.
"""

import json
import shlex
from dataclasses import dataclass

from support import NODE_MODULES

from namesakes.jvm import GRADLE, GRADLE_CASES, MAVEN, MAVEN_CASES, wrapper

NAME = """-v "a" it's $(touch hacked) [1+1] (x|y).* a/b > c"""
QUOTED = json.dumps(NAME)
SINGLE_QUOTED = "'" + NAME.replace("'", "\\'") + "'"


@dataclass(frozen=True)
class Project:
    programs: tuple
    command: str
    files: dict
    reports: tuple = ()
    """Patterns for the JUnit XML or TAP that the command writes."""
    inseparable: tuple = ()
    """The tests that the runner cannot tell from the failing one."""


PYTHON_MARK = """
    import os

    def mark(word):
        with open(os.environ['RAN'], 'a') as file:
            print(word, file=file)
        return word != 'target'
"""
PYTEST = {
    "marks.py": PYTHON_MARK,
    "tests/test_cart.py": f"""
        import pytest
        from marks import mark

        NAME = {QUOTED}

        class TestCart:
            @pytest.mark.parametrize('name', [NAME, NAME + '2', '2' + NAME])
            def test_total(self, name):
                assert mark('target' if name == NAME else 'case')

            def test_total_again(self):
                mark('prefix')

        class TestOtherCart:
            @pytest.mark.parametrize('name', [NAME])
            def test_total(self, name):
                mark('namesake')
    """,
    "tests/test_other.py": "from marks import mark\ndef test_total(): mark('elsewhere')\n",
}
UNITTEST = {
    "marks.py": PYTHON_MARK,
    "tests/test_cart.py": """
        import unittest
        from marks import mark

        class Cart(unittest.TestCase):
            def test_total(self):
                with self.subTest("-v $(touch hacked)"):
                    self.assertTrue(mark('target'))

            def test_total_again(self):
                mark('prefix')

        class OtherCart(unittest.TestCase):
            def test_total(self):
                mark('namesake')
    """,
    "tests/test_other.py": """
        import unittest
        from marks import mark

        class Cart(unittest.TestCase):
            def test_total(self):
                mark('elsewhere')
    """,
}


def javascript(runner, header="", options="", settings=None):
    start = f"""
        {header}
        const NAME = {QUOTED};
        const mark = (word) => require('fs').appendFileSync(process.env.RAN, word + '\\n');
    """
    cart = f"""{start}
        describe('cart (v2)', () => {{
          it(NAME, {options} () => {{ mark('target'); throw new Error('wrong total'); }});
          it(NAME + ' again', () => mark('prefix'));
          it('not ' + NAME, () => mark('suffix'));
        }});
        describe('other cart (v2)', () => {{
          it(NAME, () => mark('namesake'));
        }});
    """
    other = f"{start}    describe('cart (v2)', () => {{ it(NAME, () => mark('elsewhere')); }});"
    manifest = json.dumps({"name": "shop", "devDependencies": {runner: "*"}} | (settings or {}))
    return {"package.json": manifest, "test/c+rt.test.js": cart, "test/old-test/c+rt.test.js": other}


GO_MARK = """
        import ("os"; "testing")

        func mark(word string) {
            file, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
            file.WriteString(word + "\\n")
            file.Close()
        }
"""


def go(fail):
    return {
        "go.mod": "module example.com/shop\n\ngo 1.19\n",
        "cart/cart_test.go": f"""
        //go:build slow

        package cart
        {GO_MARK}
        const name = {QUOTED}

        func TestTotal(t *testing.T) {{
            t.Run(name, func(t *testing.T) {{ mark("target"); {fail} }})
            t.Run(name+" again", func(t *testing.T) {{ mark("prefix") }})
            t.Run("not "+name, func(t *testing.T) {{ mark("suffix") }})
        }}

        func TestTotalAgain(t *testing.T) {{ t.Run(name, func(t *testing.T) {{ mark("namesake") }}) }}
        """,
        "old/cart_test.go": f"""
        package old
        {GO_MARK}
        func TestTotal(t *testing.T) {{ mark("elsewhere") }}
        """,
    }


RUST_MARK = """
        fn mark(word: &str) {
            let file = std::fs::OpenOptions::new().create(true).append(true).open(std::env::var("RAN").unwrap());
            std::io::Write::write_all(&mut file.unwrap(), format!("{}\\n", word).as_bytes()).unwrap();
        }
"""
CARGO = {
    "Cargo.toml": '[workspace]\nmembers = ["cart"]\n',
    "cart/Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\n\n[lib]\ndoctest = false\n',
    "cart/src/lib.rs": f"""
        #![cfg(test)]
        {RUST_MARK}
        #[test] fn total() {{ mark("elsewhere") }}
    """,
    "cart/tests/sums.rs": f"""
        {RUST_MARK}
        #[test] fn total() {{ mark("target"); assert_eq!(1, 2) }}
        #[test] fn total_again() {{ mark("prefix") }}
        mod other {{ #[test] fn total() {{ ::mark("namesake") }} }}
    """,
}


def one_crate(root_file):
    return {"Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\n', root_file: CARGO["cart/tests/sums.rs"]}


CMAKE = {
    "mark.sh": 'echo "$1" >> "$RAN"; test "$1" != target\n',
    "CMakeLists.txt": f"""
        cmake_minimum_required(VERSION 3.20)
        project(shop NONE)
        enable_testing()
        add_test(NAME [=[{NAME}]=] COMMAND sh ${{CMAKE_SOURCE_DIR}}/mark.sh target)
        add_test(NAME [=[{NAME} again]=] COMMAND sh ${{CMAKE_SOURCE_DIR}}/mark.sh prefix)
        add_test(NAME [=[not {NAME}]=] COMMAND sh ${{CMAKE_SOURCE_DIR}}/mark.sh suffix)
    """,
}

RUBY_MARK = "def mark(word) = File.write(ENV['RAN'], word + \"\\n\", mode: 'a') && word != 'target'\n"
RSPEC = {
    "Gemfile": "gem 'rspec'\n",
    "lib/marks.rb": RUBY_MARK,
    "spec/cart_spec.rb": f"""
        require 'marks'
        NAME = {SINGLE_QUOTED}

        RSpec.describe 'cart' do
          [NAME, NAME + ' again'].each do |name|
            it(name) {{ expect(mark(name == NAME ? 'target' : 'prefix')).to be true }}
          end
        end

        RSpec.describe 'other cart' do
          it(NAME) {{ mark('namesake') }}
        end
    """,
}
UNDESCRIBED_RSPEC = {
    "lib/marks.rb": RUBY_MARK,
    "spec/cart_spec.rb": """
        require 'marks'

        RSpec.describe 'cart' do
          it { expect(mark('namesake')).to be true }
          it { expect(mark('target')).to be true }
        end
    """,
}
MINITEST = {
    "lib/marks.rb": RUBY_MARK,
    "test/cart_test.rb": f"""
        require 'minitest/autorun'
        require 'marks'
        NAME = 'test_' + {SINGLE_QUOTED}

        class CartTest < Minitest::Test
          define_method(NAME) {{ assert mark('target') }}
          define_method(NAME + ' again') {{ mark('prefix') }}
        end

        class OtherCartTest < Minitest::Test
          define_method(NAME) {{ mark('namesake') }}
        end
    """,
}

PHPUNIT = {
    "phpunit.xml": '<phpunit bootstrap="marks.php" cacheResult="false"/>\n',
    "marks.php": """
        <?php
        function mark($word) { return file_put_contents(getenv('RAN'), "$word\\n", FILE_APPEND) && $word != 'target'; }
    """,
    "tests/CartTest.php": f"""
        <?php
        const NAME = {SINGLE_QUOTED};

        class CartTest extends PHPUnit\\Framework\\TestCase {{
            public static function words() {{ return [NAME => ['target'], NAME . ' again' => ['case']]; }}

            /** @dataProvider words */
            public function testTotal($word) {{ $this->assertTrue(mark($word)); }}

            public function testTotalAgain() {{ $this->assertTrue(mark('prefix')); }}
        }}
    """,
}


SUBTESTS = {
    "test/cart.test.js": """
        const test = require('node:test');
        const mark = (word) => require('fs').appendFileSync(process.env.RAN, word + '\\n');

        test('cart', async (t) => {
          await t.test('totals', () => { mark('target'); throw new Error('wrong total'); });
        });
        test('cart again', () => mark('prefix'));
    """,
}

BIN = shlex.quote(str(NODE_MODULES / ".bin"))
NODE_TEST = javascript("node", "const { describe, it } = require('node:test');")
PLAYWRIGHT = javascript(
    "playwright", "const { test: it } = require('@playwright/test'), { describe } = it;", "{ tag: '@slow' },"
)
XML = ("report.xml",)
PROJECTS = {
    "pytest": Project((), "python -m pytest --junitxml=report.xml", PYTEST, XML),
    "unittest": Project((), "python -m unittest", UNITTEST | {"tests/__init__.py": ""}),
    "unittest, from the folder of tests": Project((), "python -m unittest discover -s tests", UNITTEST),
    "unittest, as a script": Project(
        (),
        "PYTHONPATH=. python tests/test_cart.py",
        UNITTEST
        | {
            "tests/test_cart.py": UNITTEST["tests/test_cart.py"]
            + "\n        if __name__ == '__main__': unittest.main()\n"
        },
    ),
    "jest": Project(("jest",), f"{BIN}/jest", javascript("jest", settings={"jest": {"transform": {}}})),
    "vitest": Project(
        ("vitest",),
        f"{BIN}/vitest run --reporter=default --reporter=junit --outputFile=report.xml",
        javascript("vitest", "import { describe, it } from 'vitest';"),
        XML,
    ),
    "mocha": Project(
        ("mocha",),
        f"{BIN}/mocha --recursive -R xunit > report.xml; {BIN}/mocha --recursive",
        javascript("mocha", options="function () { mark('target'); throw new Error('wrong total'); },"),
        XML,
    ),
    "playwright": Project(
        ("playwright",),
        f"PLAYWRIGHT_JUNIT_OUTPUT_NAME=report.xml {BIN}/playwright test --reporter=list,junit",
        PLAYWRIGHT,
        XML,
    ),
    "node-test": Project(
        ("node",),
        "node --test --test-reporter=tap test/*.js > report.tap; node --test --test-reporter=spec test/*.js",
        NODE_TEST,
        ("report.tap",),
        ("namesake",),
    ),
    "node-test, a subtest": Project(("node",), "node --test --test-reporter=spec test/*.js", SUBTESTS),
    "go-test": Project(("go",), "go test -tags slow ./...", go('t.Error("wrong total")')),
    "go-test-json": Project(("go",), "go test -json -tags slow ./...", go("t.Fail()")),
    "cargo-test": Project(("cargo",), "cargo test", CARGO),
    "cargo-test, in a library": Project(("cargo",), "cargo test -q", one_crate("src/lib.rs")),
    "cargo-test, in a program": Project(("cargo",), "cargo test -q", one_crate("src/main.rs")),
    "ctest": Project(
        ("ctest", "cmake", "make"), "cmake -B build && ctest --test-dir build --output-junit ../report.xml", CMAKE, XML
    ),
    "maven-surefire": Project(("mvn",), "mvn test", MAVEN, ("cart/target/*/TEST-shop*.xml",)),
    "maven-surefire, with cases": Project(("mvn",), "./mvnw test", MAVEN_CASES),
    "gradle-test, with cases": Project(("gradle",), "gradle test", GRADLE_CASES),
    "gradle-test": Project(("gradle",), "./gradlew test", GRADLE, ("cart/build/*/test/TEST-shop*.xml",)),
    "rspec": Project(("rspec", "bundle"), "bundle exec rspec", RSPEC),
    "rspec, without a description": Project(("rspec",), "rspec", UNDESCRIBED_RSPEC),
    "minitest": Project(("ruby",), "ruby -Ilib test/cart_test.rb", MINITEST),
    "minitest, among specs": Project(
        ("bundle",),
        "bundle exec ruby -Ilib spec/cart_test.rb",
        {"Gemfile": "gem 'minitest'\n", **{path.replace("test/", "spec/"): text for path, text in MINITEST.items()}},
    ),
    "phpunit": Project(("phpunit",), "phpunit --log-junit report.xml tests", PHPUNIT, XML),
    "phpunit, from Composer": Project(
        ("phpunit",), "vendor/bin/phpunit tests", PHPUNIT | {"vendor/bin/phpunit": wrapper("phpunit")}
    ),
}
"""By the format that reads the command's output."""
