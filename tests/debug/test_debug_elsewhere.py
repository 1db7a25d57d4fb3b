"""A command that passes here, and fails with the variables of another place."""

from debugging import investigate, steps
from support import write

CHECK = ("sh", "check.sh")


def test_the_case_follows_the_variables_that_make_it_fail(tmp_path):
    write(tmp_path, {"check.sh": '[ "$MODE" != "café fast" ] || { echo "error: wrong mode"; exit 1; }\n'})
    (tmp_path / "prod.env").write_text(
        'NAME=shop\nMODE="café fast"\nDEBUG on\n= 1\n', encoding="utf-16", newline="\r\n"
    )
    found = investigate(tmp_path, *CHECK, env="prod.env")
    assert (found["level"], found["variables"]) == (3, ["MODE"]) and "flaky" not in steps(found)
    assert "It passes as given. The case follows: env 'MODE=café fast' sh check.sh" in found["notes"]
    assert any("no assignment was found on line" in each for each in found["notes"])


def test_a_secret_that_decides_it_is_named_and_never_kept(tmp_path):
    script = '[ -z "$API_TOKEN" ] || { echo "error: refused"; exit 1; }\n'
    write(tmp_path, {"check.sh": script, "prod.env": "API_TOKEN=hunter2hunter2\n"})
    found = investigate(tmp_path, *CHECK, env="prod.env")
    assert "API_TOKEN" in found["summary"] and "flaky" not in steps(found) and "--env" not in found["screen"]
    assert not any(b"hunter2" in each.read_bytes() for each in (tmp_path / ".sleuth").rglob("*") if each.is_file())


def test_a_variable_that_was_never_varied_is_not_ruled_out(tmp_path, monkeypatch):
    write(tmp_path, {"check.sh": """[ "${APP_PORT:-80}" = 80 ] || { echo "error: no port '$APP_PORT'"; exit 1; }\n"""})
    monkeypatch.setenv("APP_PORT", "eighty")
    found = investigate(tmp_path, *CHECK)
    assert found["findings"][0]["ruled_out"] == [
        "most of the shell's variables (it fails alike in a plain environment, which keeps APP_PORT)"
    ]
    assert any(each.startswith("The error quotes the name or the value of APP_PORT.") for each in found["notes"])
