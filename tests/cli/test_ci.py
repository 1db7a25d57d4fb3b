"""The command in a step of GitHub Actions."""

import json
import re
import shutil
import subprocess

import pytest
import yaml
from preloaded import sleuth
from runners_log import commands_in
from support import ROOT, commit, require, users_variables

from sleuth.workflows.inputs import EXAMPLE_FAILURE, EXAMPLE_REPOSITORY

WORKFLOW, SCANNING = map(
    yaml.safe_load, re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(encoding="utf-8"), re.DOTALL)
)
SILENT = {"GITHUB_STEP_SUMMARY": None, "GITHUB_WORKSPACE": None}


@pytest.fixture
def shop(tmp_path):
    root = shutil.copytree(EXAMPLE_REPOSITORY, tmp_path / "work" / "shop")
    commit(root.parent, "Open the shop")
    return root


def step(definition, folder, **variables):
    line = [require("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", definition["run"]]
    return subprocess.run(line, cwd=folder, env=users_variables() | variables, capture_output=True, input=b"")


def test_the_documented_step_fails_as_the_tests_do_and_annotates_them(shop, tmp_path):
    summary = tmp_path / "summary"
    summary.write_text("Earlier")
    places = {"GITHUB_WORKSPACE": str(shop.parent), "GITHUB_STEP_SUMMARY": str(summary)}
    done = step(WORKFLOW["jobs"]["test"]["steps"][-1], shop, **places, PYTHONIOENCODING="ascii")
    error = commands_in(done.stdout)[0]
    assert done.returncode == 1
    assert (error["command"], error["file"], error["line"]) == ("error", "shop/shop/pricing.py", "7")
    assert "·" in done.stdout.decode()
    assert summary.read_text(encoding="utf-8").startswith("Earlier\n\n# Localization Report")


def test_the_documented_steps_write_the_file_that_is_uploaded(shop):
    test, upload = SCANNING
    assert step(test | {"run": test["run"].replace(" -- ", " --repeat 1 -- ")}, shop).returncode == 1
    (result,) = json.loads((shop / upload["with"]["sarif_file"]).read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "shop/shop/pricing.py"


def test_a_commands_own_output_gives_no_orders_and_an_unwritable_summary_leaves_its_status(tmp_path):
    script = "echo '::warning::a'; echo 'b ##[warning]c' >&2; printf '#'; exit 3"
    variables = SILENT | {"GITHUB_STEP_SUMMARY": str(tmp_path)}
    done = sleuth("run", "--format", "github", "--", "sh", "-c", script, cwd=tmp_path, env=variables)
    assert done.returncode == 3
    assert [each["command"] for each in commands_in(done.stderr + done.stdout)] == ["error"]
    assert b":\\:warning::a" in done.stderr
    assert b"\nnote: The report was not added to GITHUB_STEP_SUMMARY" in done.stderr
    refused = sleuth("diagnose", "--format", "github", "a ##[warning]b", cwd=tmp_path, env=SILENT)
    assert (refused.returncode, commands_in(refused.stderr)) == (2, [])


def test_a_full_summary_is_left_as_it_is(tmp_path):
    summary = tmp_path / "summary"
    summary.write_bytes(b"x" * ((1 << 20) - 20))
    options = ("--format", "github", "--repo", EXAMPLE_REPOSITORY)
    done = sleuth("diagnose", EXAMPLE_FAILURE, *options, env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert (done.returncode, summary.stat().st_size) == (0, (1 << 20) - 20)
    assert b"no room" in done.stderr


@pytest.mark.parametrize(("status", "rules"), [(0, []), (3, ["failed-run"])])
def test_a_run_without_a_trace_has_a_result_only_if_it_failed(tmp_path, status, rules):
    done = sleuth("run", "--format", "sarif", "--", "sh", "-c", f"echo done; exit {status}", cwd=tmp_path, env=SILENT)
    assert done.returncode == status
    assert [each["ruleId"] for each in json.loads(done.stdout)["runs"][0]["results"]] == rules
