import re
import shlex
import subprocess
import sys

from pattern_support import OWN_PATTERN
from preloaded import sleuth, sleuth_json
from support import ROOT, write

FILE = "sleuth-patterns.toml"


def patterns(root, *args):
    done = sleuth("patterns", "--repo", root, *args)
    assert done.stderr == b""
    return done.returncode, done.stdout.decode().replace("\r\n", "\n")


def test_the_list_starts_with_the_projects_own_and_its_hint_shows_one_in_full(tmp_path):
    status, listed = patterns(write(tmp_path, {FILE: OWN_PATTERN}))
    assert status == 0
    assert re.match(r"project\n  ledger-closed +data-integrity +LedgerError", listed)
    hint = shlex.split(listed.rpartition("in full: ")[2])
    assert "fix         Book it in the open period.\n" in sleuth(*hint[1:], cwd=tmp_path).stdout.decode().replace(
        "\r", ""
    )


def test_a_word_narrows_the_list(tmp_path):
    listed = patterns(tmp_path, "Certificate")[1]
    assert "certificate-expired" in listed
    assert "disk-full" not in listed
    assert patterns(tmp_path, "zebra")[1].startswith("None of the")


def test_json_uses_the_files_own_keys(tmp_path):
    result = sleuth_json("patterns", "ledger-closed", "--repo", write(tmp_path, {FILE: OWN_PATTERN}))
    (entry,) = result["patterns"]
    assert (result["schema"], result["checked"], result["problems"]) == (1, 1, [])
    assert (entry["topic"], entry["class"]) == ("project", "data-integrity")
    assert entry["near_miss"] == ["ledger sales is open for period 8"]


def test_a_broken_pattern_is_flagged_and_fails_the_check(tmp_path):
    wrong = OWN_PATTERN.replace("for period 7", "today").replace("is open", "is closed")
    write(tmp_path, {FILE: wrong + '[patterns.half]\nclass = "tooling"\n'})
    status, listed = patterns(tmp_path)
    assert (status, listed.count("\nbroken: ")) == (0, 3)
    assert patterns(tmp_path, "--check") == (
        1,
        f"broken: {FILE}: pattern half: It lacks match, cause, check, fix, prevention, sample, near_miss.\n"
        f"broken: {FILE}: pattern ledger-closed: It does not match its sample "
        "'LedgerError: ledger sales is closed today'.\n"
        f"broken: {FILE}: pattern ledger-closed: It matches its near miss 'ledger sales is closed for period 8'.\n"
        "3 problems.\n",
    )


def test_a_sample_that_another_pattern_takes_is_a_problem(tmp_path):
    narrower = OWN_PATTERN.replace("ledger-closed", "narrower").replace('match = "', 'match = "LedgerError: ')
    (problem,) = sleuth_json("patterns", "--repo", write(tmp_path, {FILE: OWN_PATTERN + narrower}))["problems"]
    assert (problem["file"], problem["pattern"]) == (FILE, "ledger-closed")
    assert "goes to narrower" in problem["cause"]


def test_the_manuals_example_passes_the_check(tmp_path):
    manual = (ROOT / "docs" / "patterns.md").read_text("utf-8")
    status, output = patterns(write(tmp_path, {FILE: re.search(r"(?s)```toml\n(.*?)```", manual)[1]}), "--check")
    assert (status, output[:4]) == (0, "All ")


def test_the_command_is_listed_without_loading_the_catalogue():
    code = "import sys, sleuth.cli.patterns; sys.exit('sleuth.triage' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert b"patterns" in sleuth("--help").stdout
