"""A commented starting plan, from the suspects and their variables. The thinking is left to its reader."""

import json
import re
from collections.abc import Iterator, Sequence

from sleuth.case.entries import Diagnosed, Place
from sleuth.case.gate import FEWEST_HYPOTHESES
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.codebase.source import family_of
from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.failure.inert import inert
from sleuth.probes.injected import problems
from sleuth.probes.model import Probe

_REACH = 6
_INJECTED = re.compile(r"\.(?:py|[cm]?[jt]sx?)$")


def draft(case: Case, repository: Repository) -> str:
    diagnosed = case.last(Diagnosed)
    suspects = _own_language_first(diagnosed) if diagnosed else ()
    places = [*suspects[:FEWEST_HYPOTHESES], *[None] * FEWEST_HYPOTHESES][:FEWEST_HYPOTHESES]
    first = len(case.hypotheses) + 1
    rows = [f"H{number}" for number in range(first, first + FEWEST_HYPOTHESES)]
    signs = [f"{row.lower()}_sign" for row in rows]
    control = (diagnosed.origin if diagnosed else None) or _entrance(places[0], repository)
    lines = [
        f"# A plan for the case {case.name}: {_comment(diagnosed.headline if diagnosed else '')}",
        "# Fill in each mechanism and condition, put the likeliest first, and freeze it with `sleuth case plan`.",
        "",
        "# The failing run must reach this. If it stays silent, the run is VOID.",
        f"control = {_control(control, repository)}",
    ]
    for sign, place in zip(signs, places, strict=True):
        lines += ["", *_observation(sign, place or places[0], repository)]
    for row, sign in zip(rows, signs, strict=True):
        lines += ["", *_hypothesis(row, sign, rows, signs, explains=row == rows[0])]
    return "\n".join(lines) + "\n"


def _own_language_first(diagnosed: Diagnosed) -> list[Place]:
    """Code in another language than the failure's seldom runs in the command, and its probe would stay silent."""
    lead = diagnosed.origin or next(iter(diagnosed.suspects), None)
    family = family_of(lead.path) if lead else None
    return sorted(diagnosed.suspects, key=lambda each: family_of(each.path) != family)


def _entrance(place: Place | None, repository: Repository) -> Place | None:
    """A suspect's own line may be the very branch that the run fails to take."""
    symbol = enclosing(symbols_in(place.path, repository.text(place.path)), place.line) if place else None
    return Place(path=place.path, line=symbol.start) if place and symbol else place


def _control(place: Place | None, repository: Repository) -> str:
    at = _quoted(_at(place, repository))
    return at if place is None or _INJECTED.search(place.path) else f'{{ tag = "control", at = {at} }}'


def _observation(name: str, place: Place | None, repository: Repository) -> Iterator[str]:
    yield f"[observations.{name}]"
    is_by_hand = place and not _INJECTED.search(place.path)
    if is_by_hand:
        yield f'tag = "{name}"  # a diag(…) call that you add; `sleuth case plan --spec` describes it'
    about = f"  # in {_comment(place.symbol)}, a {place.confidence} suspect" if place and place.symbol else ""
    yield f"at = {_quoted(_at(place, repository))}{about}"
    if is_by_hand:
        yield "where = { holds = true }  # a value that it sends, and that is so only if this mechanism is at work"
    else:
        yield 'when = ""  # true, just before that line, only if this mechanism is at work'
    yield f"capture = [{', '.join(map(_quoted, place.variables if place else ()))}]"


def _hypothesis(row: str, sign: str, rows: Sequence[str], signs: Sequence[str], *, explains: bool) -> Iterator[str]:
    fields = (
        ('mechanism = ""', "the causal story, concretely"),
        (f"present = {json.dumps([sign])}", "what you will see because of it"),
        (f"absent = {json.dumps([each for each in signs if each != sign])}", "what would make it wrong"),
        (
            f"confounds = {json.dumps([each for each in rows if each != row])}",
            "rivals that could give the same signature",
        ),
    )
    yield f"[hypotheses.{row}]"
    yield from (f"{field}  # {comment}" if explains else field for field, comment in fields)


def _at(place: Place | None, repository: Repository) -> str:
    """The suspect's line, or the nearest below it that can be probed."""
    if place is None:
        return "FILE:LINE"
    # A function's heading runs when it is defined, and not when it is called.
    symbol = enclosing(symbols_in(place.path, repository.text(place.path)), place.line)
    first = place.line + bool(symbol and symbol.start == place.line < symbol.end)
    near = [Probe(name=str(line), path=place.path, line=line) for line in range(first, first + _REACH)]
    unfit = problems(near, repository) if _INJECTED.search(place.path) else {}
    return f"{place.path}:{next((each.line for each in near if each.name not in unfit), place.line)}"


def _quoted(text: str) -> str:
    return json.dumps(inert(text), ensure_ascii=False)


def _comment(text: str) -> str:
    return " ".join(inert(text).split())[:150]
