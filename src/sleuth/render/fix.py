"""Fix options in the terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sleuth.render.screen import Block, Fit, Line, Need, diff_lines, labelled, line
from sleuth.render.technique import framed
from sleuth.render.verify import warning_blocks
from sleuth.render.view import View
from sleuth.repair.options import FixReport, Option, Rejected

_CHANGED_LINES = 8
_REJECTED_FIRST = 2
_COLOURS = {"+": "green", "-": "removed", "@": "dim"}


def render_fixes(report: FixReport, view: View) -> str:
    head = [Block([labelled("failure", report.symptom, fit=Fit.CUT)])] if report.symptom else []
    options = [option_blocks(each, view, is_first=not at) for at, each in enumerate(report.options)]
    return framed(report, head, [*options, _rejected(report.rejected, is_all=not report.options)], view)


def option_blocks(option: Option, view: View, *, is_first: bool) -> list[Block]:
    label = option.approach.value.replace("-", " ")
    verdict = (f"{option.verdict.value}, but a guess", "yellow") if option.is_guess else (option.verdict.value, "green")
    head = line((f"{option.number}  {label}", "bold"), f"  {option.title}  ", verdict)
    silences = [line(("   It only silences the symptom.", "yellow"))] * option.silences
    need = Need.HIGH if is_first else Need.MEDIUM
    blocks = [
        Block([head, *silences]),
        *(
            [Block(list(_patch(option.diff)))]
            if view.full
            else _changes(option, is_spared=option.silences and not is_first)
        ),
        Block([_field("why", option.why)], need, "reason"),
        Block([_field("risk", option.risk)], Need.ALWAYS if is_first else Need.HIGH, "risk"),
        Block([_field("proof", option.proof)], Need.LOW, "proof"),
    ]
    if test := option.regression_test:
        blocks.append(Block([_field("test", test.finding)], need, "test"))
    return [*blocks, *warning_blocks(option.warnings)]


def _field(label: str, text: str) -> Line:
    return line((f"   {label}:", "dim"), f" {text}", hang=5)


def _patch(diff: str) -> Iterator[Line]:
    for text in diff.removesuffix("\n").split("\n"):
        colour = "bold" if text.startswith(("diff ", "--- ", "+++ ")) else _COLOURS.get(text[:1], "")
        yield line((text, colour), fit=Fit.KEEP)


def _changes(option: Option, *, is_spared: bool) -> Iterator[Block]:
    """The changed lines of the fix itself. Its test is long, and says little about the choice."""
    places, shown = iter(option.touches), 0
    test = option.regression_test.path if option.regression_test else None
    rows = _rows(option.diff, {each.path for each in option.touches})
    for is_change, group in groupby(rows, key=lambda text: text[:1] in ("+", "-")):
        texts = list(group)
        if is_change and (place := next(places, None)):
            removed, added = ([text[1:] for text in texts if text[0] == sign] for sign in "-+")
            where = f"   {place.path}:{place.start}" + (f", with a test in {test}" if test and not shown else "")
            lines = [line((where, "dim")), *diff_lines(removed, added)]
            room = max(_CHANGED_LINES - shown, 0) + bool(not shown)
            yield from [Block(lines[:room], Need.HIGH if shown or is_spared else Need.ALWAYS, "hunk")] * bool(room)
            yield from (Block([each], Need.FULL_ONLY, "line") for each in lines[max(room, 1) :])
            shown += len(lines)


def _rows(diff: str, paths: set[str]) -> Iterator[str]:
    for section in diff.split("\ndiff --git "):
        header, _, body = section.partition("\n@@")
        if any(f"a/{path}" in header for path in paths):
            yield from (text for text in f"@@{body}".split("\n") if not text.startswith("\\"))


def _rejected(rejected: Sequence[Rejected], *, is_all: bool) -> list[Block]:
    def block(at: int, each: Rejected) -> Block:
        place = f"{each.touches[0].path}:{each.touches[0].start}  " if each.touches else ""
        lines = [labelled("not a fix", place + each.title, "red", Fit.CUT), line(f"   {each.reason}", fit=Fit.CUT)]
        return Block(lines, Need.MEDIUM if is_all and at < _REJECTED_FIRST else Need.FULL_ONLY, "rejected edit")

    return [block(at, each) for at, each in enumerate(rejected)]
