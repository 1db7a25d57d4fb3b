"""`probes check`, `probes remove` and `probes helper`."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sleuth.codebase.repository import Repository, decode_source
from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.phrasing import shortened
from sleuth.probes.written import check, removal
from sleuth.probes.written.helper import GO_PACKAGE, helper_text
from sleuth.probes.written.inventory import calls_among, calls_in, index_of
from sleuth.probes.written.model import Call, Check, Leftovers, Problem, Removal
from sleuth.probes.written.owners import Owners

MOST_QUOTED_LINES = 40


def check_probes(repository: Repository, base: str | None = None) -> Check:
    result = check.check(repository, "HEAD" if base is None else base)
    return replace(result, calls=_calls(result.calls), problems=_problems(repository, result.problems))


def find_leftovers(repository: Repository) -> Leftovers:
    """In a commit's hook, only what may be committed counts."""
    same, differing, changed = index_of(repository)
    calls, staged = calls_in(repository), calls_among(changed.items(), Owners(repository))
    # Git tells a hook of its index. For `commit -a` or `commit PATH` it is a temporary one, filled from the disk.
    if index := os.environ.get("GIT_INDEX_FILE"):
        counted = same if Path(index).name == "index" else same | differing
        calls = [each for each in calls if each.path in counted]
    left = [each for each in calls if not each.is_neutral]
    on_disk = {(each.path, each.tag) for each in left}
    staged = [each for each in staged if not each.is_neutral and (each.path, each.tag) not in on_disk]
    kept = _calls(each for each in calls if each.is_neutral)
    return Leftovers(ok=not left and not staged, left=_calls(left), staged=_calls(staged), kept=kept)


def remove_probes(repository: Repository) -> Removal:
    result = removal.remove(repository)
    return replace(
        result,
        removed=_calls(result.removed),
        kept=_calls(each for each in calls_in(repository) if each.is_neutral) if result.kept else (),
        staged=_calls(result.staged),
        problems=_problems(repository, result.problems),
    )


def helper_for(language: str, package: str | None, folder: Path) -> str:
    """Go's package is by default that of the files in `folder`."""
    if package is not None and language != "go":
        raise SleuthError("bad-argument", "Only Go's helper has a package.", "Leave out --package.")
    if package is not None and not package.isidentifier():
        remedy = "Give the word after 'package' in the files that get probes."
        raise SleuthError("bad-argument", f"'{shortened(package, 80)}' is not a Go package's name.", remedy)
    return helper_text(language, package or (_go_package(folder) if language == "go" else "main"))


def _go_package(folder: Path) -> str:
    here = Repository(folder)
    for file in sorted(folder.glob("*.go"), key=lambda each: (each.name.endswith("_test.go"), each.name)):
        text = decode_source(here.read_bytes(file.name) or b"")
        if (found := GO_PACKAGE.search(text)) and not re.search(r"^//go:build ignore", text, re.MULTILINE):
            return found[1]
    return "main"


def _calls(calls: Iterable[Call]) -> tuple[Call, ...]:
    redact = Redactor().redact
    return tuple(
        replace(each, tag=each.tag and redact(each.tag), reason=each.reason and redact(each.reason)) for each in calls
    )


def _problems(repository: Repository, problems: Iterable[Problem]) -> tuple[Problem, ...]:
    redactor = Redactor()

    def quoted(lines: tuple[str, ...]) -> tuple[str, ...]:
        shown = redactor.redact("\n".join(lines)).split("\n") if lines else []
        more = [f"… {len(shown) - MOST_QUOTED_LINES:,} more lines"] * (len(shown) > MOST_QUOTED_LINES)
        return (*(each[:400] for each in shown[:MOST_QUOTED_LINES]), *more)

    problems = list(problems)
    for path in {each.path for each in problems if each.added or each.removed}:
        # A secret is often recognised only by lines that the hunk does not hold.
        redactor.redact(repository.text(path))
    return tuple(
        replace(each, removed=quoted(each.removed), added=quoted(each.added), reason=redactor.redact(each.reason))
        for each in problems
    )
