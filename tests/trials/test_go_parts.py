"""What the Go adapter makes of command lines, output and profiles, without running Go."""

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from sleuth.codebase.repository import Repository
from sleuth.process import Finished
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Result, Site
from sleuth.trials.runners.go import results
from sleuth.trials.runners.go.arguments import parse
from sleuth.trials.runners.go.panics import hooked
from sleuth.trials.runners.go.profiles import lines_in


def runner(root, line, **env):
    return runner_for(line.split(), Site(Repository(root), root, env))


def listing(text, status=1, followed=()):
    return results.listing_of(Finished(status, b"", b"", text.encode()), followed, {})


@pytest.mark.parametrize(
    "line", ["go test", "go -C sub test ./...", "go test -c=false", "go1.22.3 test", "env A=1 /usr/bin/go test -race ."]
)
def test_a_command_that_only_runs_tests_is_repeatable(tmp_path, line):
    assert runner(tmp_path, line).repeatable


@pytest.mark.parametrize(
    "line",
    ["go", "go -C", "go run test", "go test -c", "go test -fuzz Parse", "go test -list .", "go test -n", "gofmt"],
)
def test_any_other_is_not(tmp_path, line):
    assert not runner(tmp_path, line).repeatable


@pytest.mark.parametrize(
    ("line", "packages", "for_binary"),
    [
        ("test -run A ./a ./b -v", "./a ./b", ""),
        ("test --tags=x -race ./a -update yes -short", "./a", "-update yes"),
        ("test -update ./a", "", "-update ./a"),
        ("test ./a -v data.txt -short", "./a", "data.txt -short"),
        ("test ./a -args -v -test.run A x", "./a", "-v x"),
        ("test ./a -- -v", "./a", "-- -v"),
    ],
)
def test_words_are_divided_as_go_divides_them(line, packages, for_binary):
    arguments = parse(line.split(), "")
    assert (list(arguments.packages), list(arguments.for_binary)) == (packages.split(), for_binary.split())


@given(st.lists(st.sampled_from("-run -v x ./a -args -- -gcflags=a -gcflags=b -count=2 -own -own=1".split())))
def test_a_rewritten_command_line_means_the_same(words):
    arguments = parse(["test", *words], "")
    again = parse(arguments.words(), "")
    assert again == arguments


def test_a_rerun_writes_none_of_the_users_files(tmp_path):
    go = runner(tmp_path, "go test -o kept.test -cpuprofile cpu.out ./...", GOFLAGS="-count=1 -coverprofile=c.out")
    assert go.whole(tmp_path, measure=True).command == go.command
    for rerun in (go.whole(tmp_path, measure=False), go.only(["m TestA"], tmp_path, measure=False)):
        assert {"-o=", "-cpuprofile=", "-coverprofile="} <= set(rerun.command)


def test_a_script_is_rerun_in_its_package_with_its_variables(tmp_path):
    write(tmp_path, {"package.json": '{"scripts": {"test": "CGO_ENABLED=0 go test ./..."}}'})
    go = runner(tmp_path, "npm test")
    assert go.whole(tmp_path, measure=True).command == ("npm", "test")
    rerun = go.only(["m/a TestA", "m/b TestB/x"], tmp_path, measure=False)
    assert (rerun.cwd, rerun.env, rerun.command[2:4]) == (tmp_path, {"CGO_ENABLED": "0"}, ("m/a", "m/b"))
    assert "-run=^TestA$|^TestB$/^x$" in rerun.command


@given(st.text(st.sampled_from("ab-\\^$.*+?()[]{}|#'\""), min_size=1))
def test_a_name_is_never_a_pattern(name):
    pattern = results.run_pattern([name])
    assert re.search(pattern, name)
    assert not re.search(pattern, f"a{name}")
    assert not re.search(pattern, f"{name}a")


def test_a_cached_result_is_an_obstacle():
    assert "cache" in listing("ok  \tm/a\t(cached)\nok  \tm/b\t0.01s\n", 0).obstacle


def test_a_parent_is_listed_only_if_it_is_followed():
    text = "--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\nFAIL\nFAIL\tm\t0.01s\n"
    assert listing(text).results == {"m TestA/b": Result.FAILED}
    assert listing(text, followed=[results.Test("m", "TestA")]).results["m TestA"] is Result.FAILED


def test_a_failure_that_a_passing_test_only_printed_does_not_count():
    assert listing("--- FAIL: TestInner (0.00s)\nPASS\nok  \tm\t0.01s\n", 0).results == {"m": Result.PASSED}


@pytest.mark.parametrize("header", ["t *testing.T", "_ *testing.T", "*testing.T", "tt *alias.T", "t *T"])
def test_the_cleanup_goes_into_the_named_test_and_moves_no_line(header):
    source = f"func TestA({header}) {{\n}}\nfunc TestAB({header}) {{\n}}\n".encode()
    first, *rest = hooked(source, ["TestA"]).split(b"\n")
    parameter = re.match(rb"func TestA\((\w+) \*", first)[1]
    assert parameter != b"_"
    assert parameter + b".Cleanup(" in first
    assert rest == source.split(b"\n")[1:]


def test_a_profile_gives_only_statements_that_ran_in_the_repository(tmp_path):
    source = "func A() {\n\t// why\n\tif a {\n\t\tb()\n\t} else {\n\t\tc()\n\t}\n}\n"
    rows = ["m/a.go:1.10,3.7 1 1", "m/a.go:3.7,5.3 1 0", "m/a.go:5.8,999.3 1 7", "other/a.go:1.1,4.1 1 1", "m/a.go:4"]
    write(tmp_path, {"a.go": source, "cover.out": "\n".join(["mode: count", *rows])})
    assert lines_in(tmp_path / "cover.out", {"m": "."}, Repository(tmp_path)) == {"a.go": {1, 3, 6}}
    assert lines_in(tmp_path / "none.out", {"m": "."}, Repository(tmp_path)) is None


def test_a_test_helper_outside_the_test_files_is_left_out(tmp_path):
    write(tmp_path, {"check.go": "func Check(t *testing.T) { t.Fail() }", "cover.out": "m/check.go:1.1,1.30 1 1"})
    assert lines_in(tmp_path / "cover.out", {"m": "."}, Repository(tmp_path)) == {}


@pytest.mark.parametrize("piece", ["--- FAIL: ", '{"Action":', "ok  ", "func Test", " ", "1.1,", "{ else"])
def test_hostile_text_takes_linear_time(tmp_path, piece):
    text = piece * 50_000 + "x"
    write(tmp_path, {"a.go": text.encode(), "cover.out": f"m/a.go:1.1,1.2 1 1\nm/a.go:{text}".encode()})
    started = time.process_time()
    listing(text)
    hooked(text.encode(), ["TestA"])
    lines_in(tmp_path / "cover.out", {"m": "."}, Repository(tmp_path))
    assert time.process_time() - started < 2
