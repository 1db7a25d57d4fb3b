"""A snapshot, a comparison or a flip for the terminal."""

from collections import Counter
from collections.abc import Iterator, Mapping

from sleuth.render.screen import Block, Fit, Need, labelled, line
from sleuth.render.technique import framed
from sleuth.render.view import View
from sleuth.render.wording import contrasted
from sleuth.techniques.environment import names
from sleuth.techniques.environment.model import Cause, Difference, EnvReport, Kind, Relevance, Snapshot

_MOST_ROWS, _VALUE_CHARS = 20, 34
_COLOURS = {Relevance.HIGH: "red", Relevance.MEDIUM: "yellow", Relevance.LOW: "dim"}
_NEEDS = {Relevance.HIGH: Need.HIGH, Relevance.MEDIUM: Need.MEDIUM, Relevance.LOW: Need.LOW}


def render_env(report: EnvReport, view: View) -> str:
    if report.snapshot:
        return framed(report, _facts(report.snapshot), list(_contents(report.snapshot, bool(report.output))), view)
    is_aside = any(each.confirmed for each in report.causes)
    rows = [_difference(each, view, is_aside or at >= _MOST_ROWS) for at, each in enumerate(report.differences)]
    return framed(report, [], [*(_cause(each, view, not at) for at, each in enumerate(report.causes)), rows], view)


def _facts(snapshot: Snapshot) -> list[Block]:
    system, git = snapshot.system, snapshot.git
    ecosystems = Counter(name.partition(":")[0] for name in snapshot.packages)
    facts = {
        "runtimes": _pairs(snapshot.runtimes) or "none found",
        "packages": " · ".join(f"{count:,} {name}" for name, count in ecosystems.items()),
        "system": " · ".join(filter(None, map(system.get, ("os", "distribution", "architecture", "libc")))),
        "locale": f"{system.get('locale')} · time zone {system.get('timezone')}",
        "git": git and f"{git['commit'][:9]} on {git['branch']} · changed files: {git['changed files']}",
    }
    return [Block([labelled(label, text)]) for label, text in facts.items() if text]


def _contents(snapshot: Snapshot, is_saved: bool) -> Iterator[list[Block]]:
    ordered = sorted(snapshot.variables, key=lambda name: (names.is_local(name), not names.steers_runtimes(name)))
    yield [
        Block(
            [line((name, "bold"), f"={_escaped(snapshot.variables[name])}", fit=Fit.CUT)],
            Need.FULL_ONLY if is_saved or at >= _MOST_ROWS else Need.MEDIUM,
            "variable",
        )
        for at, name in enumerate(ordered)
    ]
    yield [Block([line(f"{name} {each}")], Need.FULL_ONLY, "package") for name, each in snapshot.packages.items()]


def _difference(each: Difference, view: View, is_aside: bool) -> Block:
    one, other = _contrasted(each.a, each.b, "unset" if each.kind is Kind.VARIABLE else "absent", view)
    name = each.name if each.kind in (Kind.VARIABLE, Kind.PACKAGE, Kind.RUNTIME) else f"{each.kind} {each.name}"
    label = (f"{each.relevance:<7}", _COLOURS[each.relevance])
    row = line(label, (name, "bold"), f"  {one} → {other}  ", (each.reason, "dim"), hang=7)
    return Block([row], Need.FULL_ONLY if is_aside else _NEEDS[each.relevance], "difference")


def _cause(cause: Cause, view: View, is_first: bool) -> list[Block]:
    blocks = [Block([labelled("failure", cause.symptom, "red")], Need.ALWAYS if is_first else Need.HIGH)]
    for at, flip in enumerate(cause.variables):
        passing, failing = _contrasted(flip.passing, flip.failing, "unset", view)
        row = line("  ", (flip.name, "bold"), "  ", ("passes: ", "green"), passing, "  ", ("fails: ", "red"), failing)
        blocks.append(Block([row], Need.HIGH if at < _MOST_ROWS else Need.FULL_ONLY, "variable"))
    if cause.confirmed:
        alone = "this variable" if len(cause.variables) == 1 else "these variables together"
        blocks.append(Block([line(f"  confirmed: changing only {alone} flipped it every time")], Need.HIGH))
    if cause.passing_command:
        blocks.append(Block([line("  to pass: ", cause.passing_command, fit=Fit.KEEP)], Need.MEDIUM, "command"))
    return blocks


def _contrasted(one: str | None, other: str | None, absent: str, view: View) -> tuple[str, str]:
    values = contrasted(one, other, None if view.full else _VALUE_CHARS)
    first, second = (f"({absent})" if value is None else _escaped(value) for value in values)
    return first, second


def _escaped(value: str) -> str:
    """A stray space or carriage return may be the whole difference."""
    return value if value and value.isprintable() and value == value.strip() else repr(value)


def _pairs(facts: Mapping[str, str]) -> str:
    return " · ".join(f"{name} {value}" for name, value in facts.items())
