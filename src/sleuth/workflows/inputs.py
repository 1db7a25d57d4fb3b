"""Opens what the user named: files, standard input, or the bundled example."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.reading.reader import Input
from sleuth.reading.whole_text import whole_text
from sleuth.trials.expectation import comparable

MAX_EXPECTED_BYTES = 8 * 1024**2
MAX_SYMPTOM_BYTES = 8 * 1024**2

EXAMPLE = Path(__file__).parent.parent / "example"
EXAMPLE_FAILURE = EXAMPLE / "failure.txt"
EXAMPLE_REPOSITORY = EXAMPLE / "project"


class Example(Repository):
    """Its report reads as if made in the project. No step should lead into Sleuth's installation."""

    def option(self, folder: str | None = None) -> tuple[str, ...]:
        return ()

    def here(self) -> str:
        return ""

    def way_to(self, folder: str) -> str:
        return folder


@contextmanager
def opened(names: Sequence[str], stdin: BinaryIO) -> Iterator[list[Input]]:
    """An input for each distinct name; `-` is standard input. All are checked before any is read."""
    with ExitStack() as stack:
        yield [
            Input("stdin", stdin) if name == "-" else Input(_shown(name), stack.enter_context(_open(name)))
            for name in dict.fromkeys(names)
        ]


def expected_output(name: str) -> str:
    """The text of a file that a command's output is compared with."""
    with _open(name) as file:
        content = file.read(MAX_EXPECTED_BYTES + 1)
    if len(content) > MAX_EXPECTED_BYTES:
        message = f"'{_shown(name)}' is over {MAX_EXPECTED_BYTES // 1024**2} MB."
        raise SleuthError("input-too-large", message, "Let the command compare it, as with cmp, or use --fails-if.")
    return comparable(content)


def symptom_in(name: str, stdin: BinaryIO | None = None) -> str:
    """The text of the file that --report names, where it is to be stored whole."""
    remedy = "Give the symptom as text: a trace, a log or a description."
    if name == "-" and stdin is not None:
        return whole_text("stdin", stdin, MAX_SYMPTOM_BYTES, remedy)
    with _open(name) as file:
        return whole_text(_shown(name), file, MAX_SYMPTOM_BYTES, remedy)


def _open(name: str) -> BinaryIO:
    try:
        return Path(name).open("rb")
    except (OSError, ValueError) as error:
        raise _refusal(name, error) from None


def _refusal(name: str, error: Exception) -> SleuthError:
    shown = _shown(name).partition("\n")[0][:200]
    try:
        is_folder, exists = Path(name).is_dir(), Path(name).exists()
    except (OSError, ValueError):
        is_folder, exists = False, isinstance(error, PermissionError)
    if is_folder:
        remedy = "Name a file. The project's folder goes to --repo."
        return SleuthError("unreadable-input", f"'{shown}' is a folder.", remedy)
    if exists:
        cause = getattr(error, "strerror", None) or error
        return SleuthError("unreadable-input", f"'{shown}' cannot be read: {cause}.", "Check it, or pipe its text in.")
    remedy = "Check the path." + " To diagnose a text itself, pipe it in: echo TEXT | sleuth diagnose" * (" " in name)
    return SleuthError("missing-file", f"The file '{shown}' does not exist.", remedy)


def _shown(name: str) -> str:
    """People pass a whole message where a file's name belongs, so a name may hold anything."""
    return Redactor().redact(inert(name.encode(errors="replace").decode()))
