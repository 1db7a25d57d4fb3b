"""Every command that reruns a test is run here, by the real runner."""

import os

import pytest
from namesakes import NAME, PROJECTS
from support import commit, missing, read_text, require, require_node_packages, shell, write

import sleuth
from sleuth.codebase.repository import Repository
from sleuth.triage.rerun import RUNNERS, rerun_of, whole_suite

FOLDER = "-my apps/shop"
NODE_PACKAGES = ("jest", "vitest", "mocha", "playwright")
SAME_AS_ANOTHER = ("go-test-json", "unittest, as a script")
DEBIAN_FILES = {
    "mvn": ("/etc/maven/settings-debian.xml", "/usr/share/java/surefire-junit4.jar", "/usr/share/java/junit4.jar"),
    "gradle": ("/usr/share/gradle", "/usr/share/java/junit4.jar"),
}
SHORT_LIVED = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
QUICK_JVM = {"GRADLE_OPTS": f"-Dorg.gradle.daemon=false {SHORT_LIVED}", "MAVEN_OPTS": SHORT_LIVED}


class Checkout:
    def __init__(self, tmp_path, name, folder=FOLDER):
        self.project, self.root, self._ran = PROJECTS[name], tmp_path / "root", tmp_path / "ran"
        self.folder = self.root / folder
        self._env = {"RAN": str(self._ran), "GRADLE_USER_HOME": str(tmp_path.parent / "gradle"), **QUICK_JVM}
        for program in self.project.programs:
            require_node_packages(self.root, program) if program in NODE_PACKAGES else require(program)
            if not all(map(os.path.exists, DEBIAN_FILES.get(program, ()))):
                missing(f"Debian's offline {program}")
        files = {f"{folder or '.'}/{path}": text for path, text in self.project.files.items()}
        commit(self.root, "Start", files | {".gitignore": "node_modules\nbuild\ntarget\n.gradle\nreport.*\n"})
        for path, text in self.project.files.items():
            if text.startswith("#!/"):
                (self.folder / path).chmod(0o755)

    def run(self, line, cwd=None):
        """What it printed, and the words of the tests that ran."""
        self._ran.write_text("")
        done = shell(line, cwd or self.root, self._env)
        assert not list(self.root.rglob("hacked"))
        return done, self._ran.read_text().split()

    def output(self):
        done, ran = self.run(self.project.command, self.folder)
        assert "target" in ran and len(set(ran)) > 1, done.stdout
        return done.stdout

    def failure(self, text):
        (failure,) = read_text(text, self.root).failures
        return failure

    def rerun(self, text, was_run=True):
        return rerun_of(self.failure(text), Repository(self.root), was_run=was_run)


def test_every_runner_has_a_project():
    assert {name.partition(",")[0] for name in PROJECTS} == set(RUNNERS)


@pytest.mark.parametrize("name", PROJECTS)
def test_each_command_runs_the_failed_test_and_not_its_neighbours(tmp_path, name):
    checkout = Checkout(tmp_path, name)
    output = checkout.output()
    assert checkout.failure(output).format == name.partition(",")[0]
    rerun = checkout.rerun(output)
    reports = [next(checkout.folder.glob(each)).read_bytes() for each in checkout.project.reports]
    lines = {rerun.once, rerun.closer_look, *(checkout.rerun(each).once for each in reports)}
    for line in sorted(lines - {None}):
        done, ran = checkout.run(line)
        assert ran == ["target", *checkout.project.inseparable], f"{line}\n{done.stdout}"
        assert done.returncode != 0

    measuring = checkout.rerun(output, was_run=False).closer_look
    assert (measuring not in lines) == name.startswith(("pytest", "unittest", "jest", "vitest", "go-test", "node"))
    if measuring not in lines and name not in SAME_AS_ANOTHER:
        # One rerun shows that the runner takes the command. pytest's line runs as it is.
        line = measuring if name == "pytest" else measuring.replace("sleuth run ", "sleuth run --repeat 2 ", 1)
        done, ran = checkout.run(line)
        assert {"target", "prefix"} <= set(ran) and "elsewhere" not in ran, f"{measuring}\n{done.stdout}"
        assert "deterministic" in done.stdout


def test_a_googletest_case_that_ctest_knows_is_rerun_through_ctest(tmp_path):
    checkout = Checkout(tmp_path, "ctest")
    lists = checkout.folder / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace(NAME, "Cart.Total"))
    checkout.output()
    printed = "[ RUN      ] Cart.Total\ncart_test.cc:4: Failure\nFailed\n[  FAILED  ] Cart.Total (0 ms)\n"
    assert checkout.run(checkout.rerun(printed).once)[1] == ["target"]


def test_a_handover_builds_first_and_runs_just_that_test(tmp_path):
    checkout = Checkout(tmp_path, "ctest", folder="")
    assert checkout.run(checkout.rerun(checkout.output()).handover.to("run", "--repeat", "3"))[1] == ["target"] * 3


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("pytest", {}),
        ("go-test", {"all_test.go": PROJECTS["go-test"].files["old/cart_test.go"]}),
        ("cargo-test", {}),
        ("node-test", {"package.json": '{"scripts": {"test": "node --test test/*.js test/*/*.js"}}'}),
    ],
)
def test_the_whole_suite_runs(tmp_path, name, more, monkeypatch):
    monkeypatch.setenv("GOFLAGS", "-count=1")  # An earlier run in a folder of the same name may be in Go's cache.
    checkout = Checkout(tmp_path, name, folder="")
    commit(checkout.root, "Add more", more)
    assert "elsewhere" in checkout.run(whole_suite(Repository(checkout.root), ""))[1]


def suggested(root, text, files):
    commit(root, "Start", files)
    rerun = rerun_of(read_text(text, root).failures[0], Repository(root), was_run=True)
    return rerun and rerun.once


def junit_xml(owner, name, text):
    case = f'<testcase classname="{owner}" name="{name}"><failure message="">{text}</failure></testcase>'
    return f'<testsuite name="all">{case}</testsuite>'


JAVASCRIPT_ERROR = "Error: no\n    at Object.total (test/cart.test.js:1:1)"
JAVA_ERROR = "java.lang.AssertionError\n\tat shop.CartTest.total(CartTest.java:1)"
JAVA_TEST = {"src/test/java/shop/CartTest.java": "package shop;\nclass CartTest { void total() {} }"}


@pytest.mark.parametrize(
    ("console", "report", "files"),
    [
        (
            f"FAIL test/cart.test.js\n  ● cart › totals\n\n    {JAVASCRIPT_ERROR}\n",
            junit_xml("cart totals", "cart totals", JAVASCRIPT_ERROR),
            {"package.json": '{"devDependencies": {"jest": "*"}}', "test/cart.test.js": "total()"},
        ),
        (
            "--- FAIL: TestA (0.00s)\n    a_test.go:1: no\nFAIL\nFAIL\tm/a\t0.01s\n",
            junit_xml("m/a", "TestA", "a_test.go:1: no"),
            {"go.mod": "module m", "a/a_test.go": "func TestA(t *testing.T) {}"},
        ),
        (
            "Failures:\n\n  1) cart totals\n     Failure/Error: no\n     # ./spec/cart_spec.rb:1:in `block'\n",
            junit_xml("spec.cart_spec", "cart totals", "Failure/Error: no\n./spec/cart_spec.rb:1:in `block'"),
            {"spec/cart_spec.rb": "RSpec.describe('cart') { it('totals') { no } }"},
        ),
    ],
    ids=["jest", "go", "rspec"],
)
def test_a_report_from_an_add_on_gives_the_command_that_the_console_gives(tmp_path, console, report, files):
    assert suggested(tmp_path, report, files) == suggested(tmp_path, console, files) is not None


@pytest.mark.parametrize(
    ("text", "files"),
    [
        (
            junit_xml("cart", "totals", JAVASCRIPT_ERROR),
            {"package.json": '{"devDependencies": {"jest": "*", "mocha": "*"}}', "test/cart.test.js": "total()"},
        ),
        (junit_xml("shop.CartTest", "total", JAVA_ERROR), JAVA_TEST),
        (junit_xml("shop.CartTest", "total", JAVA_ERROR), JAVA_TEST | {"pom.xml": "", "build.gradle": "java"}),
        (junit_xml("shop.CartTest", "total", JAVA_ERROR), JAVA_TEST | {"build.gradle": "com.android.library"}),
        (
            junit_xml("shop.CartIT", "total", JAVA_ERROR.replace("CartTest", "CartIT")),
            {"src/test/java/shop/CartIT.java": "package shop;", "pom.xml": ""},
        ),
        (
            "=" * 70 + "\nFAIL: test_a (shop.tests.Cart.test_a)\n" + "-" * 70 + "\nAssertionError\n",
            {"manage.py": "", "shop/tests.py": "class Cart: ..."},
        ),
        ("1/1 Test #1: total ....***Failed    0.01 sec\n", {"CMakeLists.txt": "project(shop)"}),
        (
            "running 1 test\ntest src/lib.rs - fee (line 1) ... FAILED\n",
            {"Cargo.toml": "", "src/lib.rs": "fn fee() {}"},
        ),
    ],
    ids=["two runners", "no build", "two builds", "Android", "Failsafe", "Django", "not configured", "doc test"],
)
def test_no_command_is_offered_where_it_would_be_a_guess(tmp_path, text, files):
    assert suggested(tmp_path, text, files) is None


def test_the_script_that_npm_init_writes_is_no_suite(tmp_path):
    commit(tmp_path, "Start", {"package.json": '{"scripts": {"test": "echo Error: no test specified && exit 1"}}'})
    assert whole_suite(Repository(tmp_path), "") is None


@pytest.mark.parametrize("name", ["mocha", "node-test", "vitest"])
def test_a_hook_that_fails_runs_again(tmp_path, name):
    checkout = Checkout(tmp_path, name)
    path, hook = checkout.folder / "test/c+rt.test.js", "beforeAll" if name == "vitest" else "before"
    text = path.read_text().replace("{ describe, it }", f"{{ describe, it, {hook} }}")
    path.write_text(
        text.replace("it('not ' + NAME, () => mark('suffix'))", f"{hook}(() => {{ mark('target'); total(); }})")
    )
    done, ran = checkout.run(checkout.rerun(checkout.output()).once)
    assert (done.returncode, ran[0]) == (1, "target")
    assert "elsewhere" not in ran


@pytest.mark.parametrize("here", ["", "services", "services/shop", "services/shop/tests", "docs"])
def test_the_command_works_from_where_the_user_stands(tmp_path, monkeypatch, here):
    test = {"services/shop/tests/test_a.py": "def test_a():\n    assert 1 == 2\n"}
    write(tmp_path, test | {"services/shop/pyproject.toml": "", "docs/a.md": ""})
    output = "FAILED tests/test_a.py::test_a - assert 1 == 2\n1 failed in 0.01s\n"
    monkeypatch.chdir(tmp_path / here)
    line = sleuth.diagnose(output, tmp_path).test_failure.rerun
    move, _, command = line.rpartition(" && ")
    folder = tmp_path / here / move.removeprefix("cd ")
    assert (folder.resolve(), command) == (tmp_path / "services/shop", "python -m pytest tests/test_a.py::test_a")
