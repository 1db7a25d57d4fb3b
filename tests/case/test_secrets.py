"""A command is stored without its secrets, and comes back whole."""

import pytest

from sleuth.case.commands import replayed, shown, stored
from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.trials.recipe import Recipe

SECRET = "s3cr3tV4lu3x9"


@pytest.mark.parametrize(
    ("words", "env", "name"),
    [
        (("app", "--password", SECRET), {}, "SECRET_PASSWORD"),
        (("app", f"--token={SECRET}"), {"MINE": SECRET}, "MINE"),
        (("env", f"API_KEY={SECRET}", "app"), {}, "API_KEY"),
        (("curl", "-H", f"Authorization: Bearer {SECRET}"), {}, "SECRET_AUTHORIZATION"),
        (("app", f"postgres://shop:{SECRET}@db/shop"), {}, "SECRET_SHOP"),
        (("app", SECRET), {"SHOP_TOKEN": SECRET}, "SHOP_TOKEN"),
        (("app", f'{{"password": "{SECRET}", "n": 1}}'), {}, "SECRET_PASSWORD"),
    ],
)
def test_each_secret_becomes_a_named_variable(words, env, name):
    recipe, redactor = Recipe(command=words, reset=f"echo {SECRET}", slower_than=2.0), Redactor()
    command = stored(recipe, ".", env, redactor)
    assert command.secrets == (name,) and SECRET not in repr(command) and f"${name}" in " ".join(shown(command))
    assert SECRET not in redactor.redact(f"it printed {SECRET}")
    assert replayed(command, {name: SECRET}, Redactor()) == recipe
    with pytest.raises(SleuthError, match=name):
        replayed(command, {}, Redactor())


def test_a_command_without_secrets_needs_no_variable():
    recipe = Recipe(command=("sh", "-c", 'echo "$HOME" {port}'), expected="total: 3\n", expected_file="want.txt")
    assert replayed(stored(recipe, ".", {"HOME": "/home/shop"}, Redactor()), {}, Redactor()) == recipe
