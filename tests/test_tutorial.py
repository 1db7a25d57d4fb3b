"""The README and the tutorial, run as a reader would: their commands work, and print what the pages show."""

import re
import shutil
import sys

import pytest
from preloaded import sleuth
from support import ROOT, shell

EXAMPLE = "src/sleuth/example/project"
AUTHOR = {f"GIT_{role}_{part}": "tests@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def blocks(page):
    """The language and the text of each."""
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def not_printed(shown, output):
    """The lines must come in their order, and others may stand between them."""
    printed = iter(output.splitlines())
    return [line for line in shown.splitlines() if line not in ("", "…") and line not in printed]


def copy_example(folder):
    return shutil.copytree(ROOT / EXAMPLE, folder, ignore=shutil.ignore_patterns("__pycache__"))


def test_the_readme_shows_what_the_example_prints():
    shown = next(text for language, text in blocks("README.md") if not language)
    assert not_printed(shown, sleuth("diagnose", "--example").stdout.decode()) == []


def test_the_readmes_first_command_and_its_program_work(tmp_path):
    """Its second command is the tutorial's."""
    project, found = copy_example(tmp_path / "shop"), blocks("README.md")
    line = next(line for _, text in found for line in text.splitlines() if "| sleuth diagnose" in line)
    assert "1  HIGH    shop/pricing.py:4-7  discount" in shell(f"PYTHONPATH=. {line}", project).stdout
    (tmp_path / "program.py").write_text(next(text for language, text in found if language == "python"))
    assert shell("python ../program.py", project).stdout.startswith("shop/pricing.py discount ")


def test_the_tutorial_ends_with_a_closed_case(tmp_path):
    copy_example(tmp_path / "clone" / EXAMPLE)
    folder, output = tmp_path / "clone", ""
    for language, text in blocks("docs/tutorial.md"):
        if language == "sh":
            done = shell(f"set -e\n{text}", folder, AUTHOR)
            # `debug` gives 1 where it confirms no cause.
            assert done.returncode == int(text.startswith("sleuth debug")), done.stdout
            folder, output = tmp_path / "shop", done.stdout
        else:
            assert not_printed(text, output) == [], output
    assert "Level 4 of 4" in (tmp_path / "coupon.html").read_text(encoding="utf-8")
    again = sleuth("diagnose", ROOT / EXAMPLE / ".." / "failure.txt", cwd=folder)
    assert b"case coupon" in again.stdout
