"""How often `logs diff` links a message to the right line of a real Python project, and how often to a wrong one.

    python benchmarks/log_links.py PROJECT OTHER_PROJECT

Each logging call of PROJECT with a literal text is filled in with values, which gives a message whose line is known.
The messages of OTHER_PROJECT stand for a library's: any link from one of them into PROJECT is wrong.
"""

import argparse
import ast
import io
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.progress import silent
from sleuth.telemetry.comparing.linking import Linker
from sleuth.telemetry.comparing.runs import gathered
from sleuth.telemetry.files.reader import LogReader
from sleuth.telemetry.files.sources import find_sources

LEVELS = ("debug", "info", "warning", "error", "critical")
VALUES = ("17", "alpha", "/srv/data/a.txt", "3.5", "'north'", "no such file or directory", "https://example.com/x")


def calls(project: Path) -> Iterator[tuple[str, range, str]]:
    """The file, the lines and a log line of each."""
    draw = random.Random(0)
    for path in sorted(project.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if not (isinstance(node, ast.Call) and node.args and getattr(node.func, "attr", "") in LEVELS):
                continue
            text = node.args[0]
            parts = text.values if isinstance(text, ast.JoinedStr) else [text]
            if "log" in ast.unparse(node.func).lower() and isinstance(text, ast.JoinedStr | ast.Constant):
                layout = "".join(str(each.value) if isinstance(each, ast.Constant) else "%s" for each in parts)
                message = re.sub(r"%(?:\(\w+\))?[-\d.]*[a-z]", lambda _: draw.choice(VALUES), layout).strip()
                if message and "\n" not in message:
                    line = f"2026-03-14 09:30:00,000 {node.func.attr.upper()} app.core: {message}"
                    yield path.relative_to(project).as_posix(), range(node.lineno, node.end_lineno + 1), line


def measure(project: Path, source: Path) -> Counter[str]:
    known, repository, tally = list(calls(source)), Repository(project), Counter[str]()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as log:
        log.write("".join(f"{line}\n" for *_, line in known))
        log.flush()
        lines = gathered("log", LogReader(repository).of_files(find_sources([log.name]), io.BytesIO()), by_time=False)
    for start in range(0, len(lines), 50):
        batch = lines[start : start + 50]
        for seen, link in zip(batch, Linker(repository, silent).links(batch), strict=True):
            path, numbers, line = known[seen.line - 1]
            is_right = link.code and source == project and link.code.path == path and link.code.line in numbers
            outcome = "right" if is_right else "wrong" if link.code else "candidates" if link.candidates else "none"
            tally[outcome] += 1
            if outcome == "wrong":
                print(f"wrong: {line[24:]} -> {link.code}, from {path}:{numbers.start}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("other", type=Path)
    arguments = parser.parse_args()
    print("its own messages:", dict(measure(arguments.project, arguments.project)))
    print("another's messages:", dict(measure(arguments.project, arguments.other)))


if __name__ == "__main__":
    main()
