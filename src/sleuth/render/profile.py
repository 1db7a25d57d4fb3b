"""A profile as a terminal report."""

from collections.abc import Iterator

from sleuth.locate.model import Confidence
from sleuth.render import wording
from sleuth.render.screen import Block, Fit, Line, Need, labelled, line
from sleuth.render.suspects import COLOURS, numbered_code
from sleuth.render.technique import framed
from sleuth.render.view import View
from sleuth.techniques.profile.model import HotSpot, Profile

_SUSPECTS_FIRST = 3


def render_profile(report: Profile, view: View) -> str:
    head = []
    if report.confirmed:
        head.append(Block([labelled("confirmed", f"with the old {report.suspects[0].path}, it is gone", "green")]))
    suspects = [_suspect(rank, each, view) for rank, each in enumerate(report.suspects, 1)]
    saved = []
    if report.speedscope:
        about = line((f"         by {', '.join(report.profilers)}; speedscope.app shows it as a flame graph", "dim"))
        saved.append(Block([labelled("profile", report.speedscope, fit=Fit.KEEP), about]))
    return framed(report, head, [*([[each] for each in suspects] if view.full else [suspects]), saved], view)


def _suspect(rank: int, suspect: HotSpot, view: View) -> Block:
    title = line(
        f"{rank:<2} ",
        (f"{suspect.confidence:<8}", COLOURS[suspect.confidence]),
        (f"{suspect.path}:{wording.span(suspect)}", "bold"),
        f"  {suspect.symbol}" if suspect.symbol else "",
    )
    code = _code(suspect, view) if view.full or rank == 1 or suspect.confidence is not Confidence.LOW else ()
    need = Need.ALWAYS if view.every_suspect or rank == 1 else Need.HIGH if rank <= _SUSPECTS_FIRST else Need.MEDIUM
    return Block([title, *code, line((f"   {suspect.reason}", "dim"))], need, "suspect")


def _code(suspect: HotSpot, view: View) -> Iterator[Line]:
    if not view.full:
        if (text := suspect.quoted_line()) is not None:
            yield line((f"   {suspect.line} │ ", "dim"), text.strip(), fit=Fit.CUT)
        return
    yield from numbered_code(suspect)
