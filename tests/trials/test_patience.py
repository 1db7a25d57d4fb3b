"""How long a trial of other code may take."""

from sleuth.trials.recipe import Recipe
from sleuth.trials.subject import patience


def test_only_the_default_limit_is_shortened_even_if_the_users_is_as_long():
    assert patience(Recipe(command=("true",)), 5) == 50
    own = Recipe(command=("true",), timeout=1800)
    assert patience(own, 5) is None
    assert own.options() == ("--timeout", "1800")
