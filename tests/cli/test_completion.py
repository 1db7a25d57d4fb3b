"""What Tab offers."""

import subprocess

import pytest
from support import commit, git, require, users_variables, write

from sleuth.cli.completing import complete
from sleuth.cli.main import cli


@pytest.fixture
def project(tmp_path, monkeypatch):
    cases = {f".sleuth/cases/{name}.jsonl": "{}\n" for name in ("wrong-total", "zero")}
    write(tmp_path, {".git/HEAD": "", "ci.log": "", "my shop/.sleuth/cases/slow.jsonl": "{}\n", **cases})
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("diag", ["diagnose"]),
        ("case rec", ["reclassify"]),
        ("logs --since 2h su", ["summary"]),
        ("logs nonsense --foll", ["--follow"]),
        ("diagnose --form", ["--format"]),
        ("diagnose --format s", ["sarif"]),
        ("diagnose --format=gi", ["github"]),
        ("completion ", ["bash", "zsh", "fish"]),
        ("completion bash --li", []),
        ("case note zero x --supports se", ["security"]),
        ("case show ", ["wrong-total", "zero"]),
        ("case close w", ["wrong-total"]),
        ("case close zero ", []),
        ("case show --repo 'my shop' ", ["slow"]),
        ("case show --repo absent ", []),
        ("case note zero ", []),
        ("verify --time-budget never --case z", ["zero"]),
        ("patterns learn w", ["wrong-total"]),
        ("run --good ", []),
        ("diagnose --severity sev2", ["SEV2"]),
        ("logs errors --level=w", ["warning"]),
        ("diagnose ", "files"),
        ("diagnose 'a b", "files"),
        ("diagnose --logs ", "files"),
        ("case plan zero ", "files"),
        ("reduce ", "files"),
        ("env a.env ", "files"),
        ("logs diff good.log ", "files"),
        ("boundary --schema ", "files"),
        ("doctor --repo=", "folders"),
        ("run ", "programs"),
        ("reduce in.json -- py", "programs"),
        ("run -- pytest --rep", "files"),
    ],
)
def test_each_place_offers_what_it_takes(project, line, offered):
    kind, words = complete(cli, f"sleuth {line}")
    assert ([each.partition("\t")[0] for each in words] if kind == "words" else kind) == offered


def test_a_ref_is_offered_unless_a_shell_would_act_on_its_name(tmp_path):
    commit(write(tmp_path, {"a.py": ""}), "Begin")
    for kind, name in (("tag", "v1.4.0"), ("branch", "v2/next"), ("branch", "v3;date"), ("tag", "other")):
        git(tmp_path, kind, name)
    assert complete(cli, f"sleuth bisect --repo '{tmp_path}' --bad v") == ("words", ["v2/next", "v1.4.0"])


def test_a_description_is_not_cut_short(project):
    assert [each for each in complete(cli, "sleuth case ")[1] if "\t" not in each or each.endswith(".")] == []


@pytest.mark.parametrize(("typed", "offered"), [("diagnose my\\ s", "my shop/"), ("case show w", "wrong-total")])
def test_fish_completes_with_the_script(project, typed, offered):
    script = "sleuth completion fish | source; complete -C $argv[1]"
    command = [require("fish"), "--no-config", "-c", script, f"sleuth {typed}"]
    done = subprocess.run(command, env=users_variables() | {"HOME": str(project)}, capture_output=True, text=True)
    assert (done.stdout.replace("\\", "").partition("\t")[0].strip(), done.stderr) == (offered, "")


def test_bash_completes_with_the_script(project):
    script = """
        eval "$(sleuth completion bash)"
        function=$(complete -p sleuth | cut -d ' ' -f 3)
        for COMP_LINE in 'sleuth verify --case=w' 'sleuth run --good v'; do
            COMP_POINT=${#COMP_LINE}
            $function sleuth
            echo "${#COMPREPLY[@]} ${COMPREPLY[*]}"
        done
    """
    done = subprocess.run([require("bash"), "-c", script], env=users_variables(), capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1 wrong-total\n0 \n", "")
    assert sorted(each.name for each in project.iterdir()) == [".git", ".sleuth", "ci.log", "my shop"]
