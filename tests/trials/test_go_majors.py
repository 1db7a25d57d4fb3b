"""A Go test is the same test in a commit whose module has another major version."""

import pytest
from support import write

from sleuth.codebase.repository import Repository
from sleuth.process import Finished
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Result, Site
from sleuth.trials.runners.go.majors import as_named_here


@pytest.mark.parametrize(
    ("declared", "package", "expected"),
    [
        ("module a.io/m\n", "a.io/m/v3", "a.io/m"),
        ('// Old.\r\nmodule "a.io/m/v2" // Two.\r\n', "a.io/m/v3/sub", "a.io/m/v2/sub"),
        ("\ufeffmodule gopkg.in/m.v2", "gopkg.in/m.v3", "gopkg.in/m.v2"),
        ("module a.io/m/v3\n", "a.io/m/v3/sub", "a.io/m/v3/sub"),
        ("module a.io/m\n", "a.io/m/v1/api", "a.io/m/v1/api"),
        ("module a.io/m\n", "a.io/m/v3x", "a.io/m/v3x"),
        ("module a.io/m\n", "a.io/more/v3", "a.io/more/v3"),
        ("go 1.19\n", "a.io/m/v3", "a.io/m/v3"),
    ],
)
def test_only_the_major_version_is_translated(tmp_path, declared, package, expected):
    (tmp_path / "v1").mkdir()
    (tmp_path / "go.mod").write_bytes(declared.encode())
    assert as_named_here(package, tmp_path / "v1") == expected


def test_it_runs_under_the_old_name_and_is_listed_under_todays(tmp_path):
    write(tmp_path, {"go.mod": "module a.io/m\n"})
    runner = runner_for(("go", "test", "./..."), Site(Repository(tmp_path), tmp_path, {}))
    assert "a.io/m/sub" in runner.only(["a.io/m/v3/sub TestA"], tmp_path, measure=False).command
    output = b"=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \ta.io/m/sub\t0.01s\n"
    listing = runner.listing(tmp_path, Finished(status=0, stdout=output, stderr=b"", output=output))
    assert listing.results == {"a.io/m/v3/sub TestA": Result.PASSED}
