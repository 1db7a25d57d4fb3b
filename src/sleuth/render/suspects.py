"""What the terminal reports of a diagnosis and of a profile show of a suspect in the same way."""

from collections.abc import Iterator

from sleuth.locate.budget import Suspect
from sleuth.locate.model import Confidence
from sleuth.render.screen import Fit, Line, line

COLOURS = {Confidence.HIGH: "red", Confidence.MEDIUM: "yellow", Confidence.LOW: "dim"}


def numbered_code(suspect: Suspect) -> Iterator[Line]:
    digits = len(str(max((excerpt.end for excerpt in suspect.code), default=0)))
    for index, excerpt in enumerate(suspect.code):
        if index:
            yield line((f"   {'…':>{digits}}", "dim"))
        for number, text in enumerate(excerpt.text.split("\n"), excerpt.start):
            marked = number == suspect.line
            gutter = f" {'>' if marked else ' '} {number:>{digits}} │ "
            yield line((gutter, "red" if marked else "dim"), (text, "bold" * marked), fit=Fit.KEEP)
