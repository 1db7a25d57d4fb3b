"""A recipe as a case stores it: its secrets become named variables, and are filled in again on replay."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sleuth.case.entries import StoredCommand
from sleuth.errors import SleuthError
from sleuth.failure.redaction import PLACEHOLDER, Redactor
from sleuth.phrasing import listed
from sleuth.trials.recipe import DEFAULT_TIMEOUT, Recipe

_SLOT = re.compile(r"\{secret:(\w+)\}")
_NAME_BEFORE = re.compile(r"(-*)([A-Za-z_][\w-]{0,60})[\"']?[=: ]+(?:Bearer |Basic )?[\"']?$")
_SHORTEST_SECRET = 6


def stored(recipe: Recipe, folder: str, env: Mapping[str, str], redactor: Redactor) -> StoredCommand:
    """The redactor comes away knowing the secrets, so that it also finds them in the command's output."""
    options = {name: value for name, value in asdict(recipe).items() if name != "command" and value is not None}
    options = {name: value for name, value in options.items() if (name, value) != ("timeout", DEFAULT_TIMEOUT)}
    expected = options.pop("expected", None)
    texts = [" ".join(recipe.command), *(each for each in options.values() if isinstance(each, str))]
    names = _secrets(texts, env, redactor)
    values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def hidden(text: Any) -> Any:
        return (
            re.sub(values, lambda found: f"{{secret:{names[found[0]]}}}", text)
            if names and isinstance(text, str)
            else text
        )

    options = {name: hidden(value) for name, value in options.items()}
    # An expected output that holds a secret is read from its file each time.
    options |= {"expected": expected} if expected is not None and redactor.redact(expected) == expected else {}
    words = tuple(map(hidden, recipe.command))
    used = dict.fromkeys(name for text in (*words, *map(str, options.values())) for name in _SLOT.findall(text))
    return StoredCommand(words=words, options=options, folder=folder, secrets=tuple(used))


def replayed(command: StoredCommand, env: Mapping[str, str], redactor: Redactor, expected: str | None = None) -> Recipe:
    if missing := [name for name in command.secrets if not env.get(name)]:
        message = f"The case's command needs {listed(missing, 9)}, whose value was kept out of the journal."
        raise SleuthError("missing-secret", message, f"Set it and repeat, as in: export {missing[0]}=…")
    for name in command.secrets:
        redactor.remember(env[name])

    def filled(text: Any) -> Any:
        is_text = isinstance(text, str)
        return (
            _SLOT.sub(lambda found: env[found[1]] if found[1] in command.secrets else found[0], text)
            if is_text
            else text
        )

    options = {"expected": expected, **{name: filled(value) for name, value in command.options.items()}}
    return Recipe(command=tuple(map(filled, command.words)), **options)


def file_to_read(command: StoredCommand, root: Path) -> Path | None:
    """The file of --expected, where its text could not be stored."""
    name = command.options.get("expected_file")
    return root / command.folder / str(name) if name and "expected" not in command.options else None


def shown(command: StoredCommand) -> Sequence[str]:
    """Its options and words, with `$NAME` for each secret."""
    options = (
        f"--{name.removesuffix('_file').replace('_', '-')}={value}"
        for name, value in command.options.items()
        if name != "expected"
    )
    return [_SLOT.sub(r"$\1", word) for word in (*options, *["--"] * bool(command.options), *command.words)]


def _secrets(texts: Sequence[str], env: Mapping[str, str], redactor: Redactor) -> dict[str, str]:
    """A name for each secret: that of the variable which holds it, else one from the words before it."""
    names: dict[str, str] = {}
    for name, value in sorted(env.items()):
        is_used = len(value) >= _SHORTEST_SECRET and name.isidentifier() and any(value in each for each in texts)
        if is_used and Redactor().redact(f"{name}={value}") != f"{name}={value}":
            names.setdefault(value, name)
    for text in texts:
        for value, before in _found(text):
            if not any(value in known for known in names):
                holder = next((name for name, each in env.items() if each == value and name.isidentifier()), None)
                names[value] = holder or _new_name(before, {*env, *names.values()})
    for value in names:
        redactor.remember(value)
    return names


def _found(text: str) -> Iterator[tuple[str, str]]:
    """Each secret with the text before it, from the gaps that redaction leaves."""
    kept = PLACEHOLDER.split(Redactor().redact(text))
    # Where a number became a placeholder, quotes were put around it.
    parts = (re.escape(each.strip('"\\')) for each in kept)
    aligned = re.fullmatch(r'["\\]*(.+?)["\\]*'.join(parts), text.strip('"\\'), re.DOTALL) if len(kept) > 1 else None
    if len(kept) > 1 and aligned is None:
        remedy = "Put it into a variable whose name ends in _SECRET, and use that in the command."
        raise SleuthError("secret-in-command", "The command holds a secret that cannot be cut out of it.", remedy)
    for group in range(1, len(kept)) if aligned else ():
        assert aligned is not None
        yield aligned[group], aligned.string[: aligned.start(group)]


def _new_name(before: str, taken: set[str]) -> str:
    found = _NAME_BEFORE.search(before[-100:])
    word = found[2].upper().replace("-", "_") if found else "VALUE"
    base = word if found and not found[1] and word == found[2] else f"SECRET_{word}"
    return next(name for name in (base, *(f"{base}_{number}" for number in range(2, 999))) if name not in taken)
