"""The suspects, with their code shaded by what is known of each line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sleuth.case.entries import Place
from sleuth.failure.model import Failure
from sleuth.locate.budget import Suspect
from sleuth.locate.model import Confidence, Coverage, Stretch
from sleuth.phrasing import counted
from sleuth.render import runs, wording
from sleuth.render.html.builder import Content, Html, el, optional, prose
from sleuth.render.html.parts import Tone, badge, code, facts, fold, joined, lines, muted, place, scrolling, table
from sleuth.render.view import View
from sleuth.workflows.diagnosis import Diagnosis

_SHADES_FROM = (0.1, 0.4, 0.95)
"""The least suspicion of one, two and three dots."""
_DOTS = ("○○○", "●○○", "●●○", "●●●")
_SHADE_OF = {Confidence.LOW: 1, Confidence.MEDIUM: 2, Confidence.HIGH: 3}
_TONES: dict[str, Tone] = {Confidence.HIGH: Tone.BAD, Confidence.MEDIUM: Tone.WARN}
_LINES_AROUND = 8
_FEWEST_FOLDED = 6


@dataclass(frozen=True, slots=True, kw_only=True)
class Known:
    """What else is known of the suspects' lines."""

    marks: Mapping[tuple[str, int], Sequence[str]] = field(default_factory=dict)
    values: Mapping[Suspect, Sequence[str]] = field(default_factory=dict)


def known_from(diagnosis: Diagnosis) -> Known:
    marks = marks_of([failure for _, failure in wording.causes_in_order(diagnosis)])
    for change in diagnosis.test_failure.changes if diagnosis.test_failure else ():
        when = f"changed in {change.commit[:7]}" if change.commit else "changed, not committed"
        marks.setdefault((change.path, change.start), []).extend([when] * bool(change.added))
    return Known(marks=marks, values={each: runs.values_at(diagnosis, each) for each in diagnosis.suspects})


def marks_of(failures: Sequence[Failure]) -> dict[tuple[str, int], list[str]]:
    frames = [(frame, "in the trace") for each in failures for frame in each.all_frames()]
    frames += [(frame, "fails here") for each in failures for frame in each.frames[:1]]
    return {(frame.path, frame.line): [mark] for frame, mark in frames if frame.path and frame.line}


def in_brief(suspect: Suspect | Place) -> Content:
    """For the answer: where it is, its one line, and why."""
    if isinstance(suspect, Place):
        return _title(suspect, suspect.line)
    quoted = optional("pre", code((suspect.quoted_line() or "").strip()))
    return lines(_title(suspect, suspect.line), quoted, muted(prose(suspect.reason)))


def suspect_cards(suspects: Sequence[Suspect | Place], known: Known, view: View) -> Iterator[Content]:
    """The first is open. A `Place` has no code."""
    for rank, each in enumerate(suspects, 1):
        number = el("span.rank", str(rank))
        if isinstance(each, Place):
            yield el("div.card", el("div.head", number, _title(each, each.line)))
            continue
        head = number, _title(each, wording.span(each)), el("span.reason", prose(each.reason))
        is_open = rank == 1 or view.full or view.explain
        yield el("div.card", fold(head, _body(each, known, view), is_open=is_open))


def _title(suspect: Suspect | Place, line: int | str) -> Html:
    confidence = badge(suspect.confidence, _TONES.get(suspect.confidence, Tone.PLAIN)) if suspect.confidence else None
    return joined([confidence, optional("b", code(suspect.symbol)), place(suspect.path, line)])


def _body(suspect: Suspect, known: Known, view: View) -> Iterator[Content]:
    if suspect.code:
        yield _listing(suspect, known, view)
        yield facts([("Values", joined(optional("code.value", each) for each in known.values.get(suspect, ())))])
        yield el("p.legend", _legend(suspect.coverage))
    if suspect.omitted_lines or not suspect.code:
        left = f"{counted(suspect.omitted_lines, 'line')} not quoted, for length or budget."
        yield el("p.legend", f"{left} The key line is {suspect.line}.")
    if view.explain:
        parts = sorted(suspect.signals, key=lambda each: -abs(each.value * each.weight))
        rows = ((e.signal, f"{e.value:.2f}", f"{e.weight:.2f}", f"{e.value * e.weight:+.2f}") for e in parts)
        yield table(("Signal", "Value", "Weight", "Part of the score"), rows)


def _listing(suspect: Suspect, known: Known, view: View) -> Html:
    """A long function opens at the lines that matter, with the others folded above and below."""
    texts = {at: text for each in suspect.code for at, text in enumerate(each.text.split("\n"), each.start)}
    stretches = suspect.coverage.lines if suspect.coverage else ()
    ran = {at: each for each in stretches for at in range(each.start, each.end + 1)}
    shades = {at: _shade(suspect, at, ran.get(at)) for at in texts}
    darker = (at for at, shade in shades.items() if (shade or 0) > (shades.get(suspect.line) or 0))
    notable = [suspect.line, *darker, *(at for at in texts if known.marks.get((suspect.path, at)))]
    above = [at for at in texts if at < min(notable) - _LINES_AROUND]
    below = [at for at in texts if at > max(notable) + _LINES_AROUND]
    above, below = (each if len(each) >= _FEWEST_FOLDED and not view.full else [] for each in (above, below))
    headings = ("Line", "Shade", *(("Fail", "Pass") if suspect.coverage else ()), "Code")

    def rows(numbers: Sequence[int]) -> Iterator[Html]:
        for index, at in enumerate(numbers):
            if index and numbers[index - 1] != at - 1:
                yield el("tr", el("th", "⋮", scope="row"), el("td", colspan=len(headings) - 1))
            marks = [*["look here first"] * (at == suspect.line), *known.marks.get((suspect.path, at), ())]
            counts = (f"{ran[at].failing:,}", f"{ran[at].passing:,}") if at in ran else ("", "")
            yield _row(at, shades[at], counts if suspect.coverage else (), texts[at], marks, at == suspect.line)

    def part(numbers: Sequence[int]) -> Html | None:
        head = el("thead", el("tr", (el("th", each, scope="col", class_=each.lower()) for each in headings)))
        return el("table.listing", head, el("tbody", rows(numbers))) if numbers else None

    return scrolling(
        f"Code of {suspect.symbol or suspect.path}",
        el(
            "div.wide",
            fold(f"{counted(len(above), 'line')} above", part(above)),
            part([at for at in texts if at not in {*above, *below}]),
            fold(f"{counted(len(below), 'line')} below", part(below)),
        ),
    )


def _row(at: int, shade: int | None, counts: Sequence[str], text: str, marks: Sequence[str], is_key: bool) -> Html:
    dots = None if shade is None else el("span", _DOTS[shade], role="img", aria_label=f"shade {shade} of 3")
    return el(
        "tr",
        el("th", str(at), scope="row"),
        el("td.shade", dots),
        (el("td.count", each) for each in counts),
        el("td.source", el("code", text), optional("span.mark", joined(marks, " · "))),
        class_=" ".join([*["key"] * is_key, *([] if shade is None else [f"shade-{shade}"])]),
    )


def _shade(suspect: Suspect, at: int, stretch: Stretch | None) -> int | None:
    """Without a passing test, every line that ran has the highest score, which tells none from another."""
    if suspect.coverage and suspect.coverage.passing:
        return sum(stretch.suspicion >= least for least in _SHADES_FROM) if stretch else None
    return _SHADE_OF[suspect.confidence] if at == suspect.line else None


def _legend(coverage: Coverage | None) -> Content:
    if coverage and coverage.passing:
        names = (f"under {_SHADES_FROM[0]}", *(f"from {each}" for each in _SHADES_FROM))
        unseen = f" {counted(coverage.untraced, 'test')} entered this code with no record of lines: not counted here, "
        return (
            _swatches(dict(enumerate(names))),
            f" Fail and Pass: how many of {coverage.failing:,} failing and {coverage.passing:,} passing tests ran the "
            "line. The shade is its Ochiai score, which is 1 if all the failing tests ran it and no other did. "
            "No shade: no failing test was seen to run it.",
            f"{unseen}and estimated in the score." * bool(coverage.untraced),
        )
    why = "Fail counts the failing runs of a line; with no pass to compare," if coverage else "With no line coverage,"
    names_of = {shade: confidence.value for confidence, shade in _SHADE_OF.items()}
    return _swatches(names_of), f" {why} only the line to look at first is shaded, by the suspect's confidence."


def _swatches(names: Mapping[int, str]) -> Html:
    shown = (el("span.swatch", f"{_DOTS[at]} {names[at]}", class_=f"shade-{at}") for at in sorted(names, reverse=True))
    return el("span.swatches", joined(shown))
