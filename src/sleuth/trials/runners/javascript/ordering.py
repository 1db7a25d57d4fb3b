"""The options with which Vitest and Jest shuffle and choose tests, and a way to add them to any command."""

from collections.abc import Sequence

from sleuth.trials.runners.launchers import program_name

_NAME_FILTERS = ("-t", "--testNamePattern", "--test-name-pattern")
_SEEDS = ("--seed", "--sequence.seed")


def extended(command: Sequence[str], words: Sequence[str]) -> tuple[str, ...]:
    """The words take the place of the command's own seed and name filter, since neither may be given twice."""
    given = {word.partition("=")[0] for word in words}
    replaced = [name for names in (_NAME_FILTERS, _SEEDS) if given.intersection(names) for name in names]
    kept = [
        word
        for before, word in zip(("", *command), command, strict=False)
        if before not in replaced and word.partition("=")[0] not in replaced
    ]
    is_for_npm = words and "--" not in kept and "npm" in map(program_name, kept)
    return (*kept, *(("--",) if is_for_npm else ()), *(word for word in dict.fromkeys(words) if word not in kept))
