import pytest

from sleuth.errors import SleuthError
from sleuth.settings import load_settings


def settings(files, **given):
    return load_settings(lambda name: files.get(name, ""), **given)


def test_flag_then_variable_then_own_file_then_pyproject(monkeypatch):
    files = {"pyproject.toml": "[tool.sleuth]\ntop = 4"}
    assert settings({}).top == 5
    assert settings(files).top == 4
    files["sleuth.toml"] = "top = 3"
    assert settings(files).top == 3
    monkeypatch.setenv("SLEUTH_TOP", "2")
    assert settings(files).top == 2
    assert settings(files, top=1).top == 1


@pytest.mark.parametrize("text", ["top = 0", "top = 'many'", "top = true", "budget = -1", "top = ["])
def test_a_bad_setting_names_its_file(text):
    with pytest.raises(SleuthError, match=r"sleuth\.toml"):
        settings({"sleuth.toml": text})


def test_a_broken_pyproject_or_an_unknown_setting_is_only_a_note():
    assert "not valid TOML" in settings({"pyproject.toml": "[tool.sleuth]\ntop = "}).notes[0]
    assert "'tpo'" in settings({"sleuth.toml": "tpo = 3"}).notes[0]
