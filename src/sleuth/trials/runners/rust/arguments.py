"""The command line of `cargo test`: Cargo's own options, then those of the test harness."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

Option = tuple[str, ...]
"""An option with its value, if that is a word of its own; or one filter."""

_CARGO_VALUES = frozenset(
    "-C -F -Z -j -p --bench --bin --color --config --example --exclude --features --jobs --lockfile-path "
    "--manifest-path --message-format --package --profile --target --target-dir --test".split()
)
_HARNESS_VALUES = frozenset("-Z --color --format --logfile --shuffle-seed --skip --test-threads".split())
_TARGETS = "--all-targets --bench --benches --bin --bins --doc --example --examples --lib --test --tests".split()
_RUNS_NO_TEST = ("-h", "--help", "--list", "--no-run", "--unit-graph")


@dataclass(frozen=True, slots=True)
class Arguments:
    leading: tuple[Option, ...]
    """What stands before the subcommand, such as `+nightly`."""
    cargo: tuple[Option, ...]
    harness: tuple[Option, ...]

    @property
    def only_runs_tests(self) -> bool:
        return not any(map(self.has, _RUNS_NO_TEST))

    def has(self, name: str) -> bool:
        return any(_name(each) == name for each in (*self.leading, *self.cargo, *self.harness))

    def without(self, *names: str) -> "Arguments":
        return Arguments(*(_without(part, names) for part in (self.leading, self.cargo, self.harness)))

    def plainly(self) -> "Arguments":
        """Every test is named, and its panic is printed beside its name instead of racing it on another stream."""
        return self.without("-q", "--quiet", "--format", "--nocapture", "--no-capture")

    def narrowed(self, target: Option, selection: Sequence[str]) -> "Arguments":
        """The packages stay as they were: choosing one would build it with other features than it failed with."""
        cargo = _options(_without(self.cargo, (*_TARGETS, "--no-fail-fast")))
        harness = _options(_without(self.harness, ("--exact", "--skip")))
        return replace(self, cargo=(*cargo, target, ("--no-fail-fast",)), harness=(*harness, tuple(selection)))

    def words(self) -> tuple[str, ...]:
        options = (*self.leading, ("test",), *self.cargo, ("--",) if self.harness else (), *self.harness)
        return tuple(word for option in options for word in option)


def parse(words: Sequence[str]) -> Arguments | None:
    """`words` follow `cargo`. None unless the subcommand is `test`."""
    end = words.index("--") if "--" in words else len(words)
    own = _grouped(words[:end], _CARGO_VALUES)
    at = next((at for at, option in enumerate(own) if not option[0].startswith(("-", "+"))), None)
    if at is None or own[at] not in (("test",), ("t",)):
        return None
    return Arguments(own[:at], own[at + 1 :], _grouped(words[end + 1 :], _HARNESS_VALUES))


def _grouped(words: Sequence[str], with_value: Collection[str]) -> tuple[Option, ...]:
    options, at = [], 0
    while at < len(words):
        size = 2 if words[at] in with_value else 1
        options.append(tuple(words[at : at + size]))
        at += size
    return tuple(options)


def _name(option: Option) -> str:
    return option[0].partition("=")[0]


def _without(options: Sequence[Option], names: Collection[str]) -> tuple[Option, ...]:
    return tuple(each for each in options if _name(each) not in names)


def _options(options: Sequence[Option]) -> tuple[Option, ...]:
    """Without the filters."""
    return tuple(each for each in options if each[0].startswith("-"))
