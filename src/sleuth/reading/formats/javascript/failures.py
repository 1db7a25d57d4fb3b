"""From a tree of errors to a failure: its root cause, where that was raised, and in which phase of a test."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Phase, Related, Relation
from sleuth.reading.formats.javascript.thrown import Thrown, parse
from sleuth.reading.formats.javascript.values import values

_PATH = r"(?P<file>(?:[A-Za-z]:)?[^\s:'\"]{1,500}?\.(?:[cm]?[jt]sx?|vue|svelte))"
# Where a tool that read the source names the place, the frames are only the tool's own.
_PLACES_IN_MESSAGE = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"^{_PATH}: .{{0,500}}\((?P<line>\d{{1,9}}):(?P<column>\d{{1,9}})\)",
        rf"^ *+{_PATH}[:(](?P<line>\d{{1,9}})[:,](?P<column>\d{{1,9}})(?:: ERROR: |\): error TS| - error TS)",
        rf"^ *+(?:File: |[╭,][─-]\[ ?){_PATH}:(?P<line>\d{{1,9}}):(?P<column>\d{{1,9}})",
    )
)
_IMPORTER = re.compile(rf"(?:imported from|^Require stack:\n *+-) '?{_PATH}(?![\w.])", re.MULTILINE)
_OLD_RUNTIME = re.compile(r"(?:internal/[\w/]++|\w++)\.js$")
_TYPESCRIPT = re.compile(r"\.[cm]?tsx?(?:\?|$)")
_OPENER = re.compile(r"\b(?:(before|after)(?:Each|All)?|test|it)(?:\.\w{1,12})?\(")
_HOOK = re.compile(
    r"\"(before|after) ?(?:[Ee]ach|[Aa]ll)\" hook|(?:for a hook|^Hook timed out|while setting up \")|^(Tearing down) "
)
_MAX_MESSAGE_CHARS = 4_000
_MAX_RELATED = 20


def failure_of(errors: Sequence[Thrown]) -> Failure:
    """The root cause is the end of the first error's chain; in a group, the chain goes on through its first member."""
    chain, siblings = _chain(errors[0])
    *wrappers, root = chain
    frames = _frames(root)
    related = [
        *(
            _related(Relation.WRAPPER, each)
            for each in reversed(wrappers)
            if each.message != root.message or not frames
        ),
        *(_related(Relation.SIBLING, _chain(each)[0][-1]) for each in [*siblings, *errors[1:]][:_MAX_RELATED]),
    ]
    expected, actual = values(root.type, root.message, root.properties) or (None, None)
    return Failure(
        language=language_of(frame.file for frame in (*frames, *(f for other in related for f in other.frames))),
        kind=Kind.CRASH,
        error_type=root.type,
        message=_message(root),
        frames=frames,
        related=tuple(related),
        expected=expected,
        actual=actual,
    )


def failed_test(body: Sequence[str], name: str | None, file: str | None, phase: Phase | None = None) -> Failure:
    """`body` is all that the runner printed about the test. Without `phase`, the report has to show it."""
    errors = parse(body)
    return as_test(failure_of(errors), name, file, phase or _phase(errors[0], name or ""))


def as_test(failure: Failure, name: str | None, file: str | None, phase: Phase) -> Failure:
    language = "typescript" if _TYPESCRIPT.search(file or "") else failure.language
    return replace(failure, language=language, kind=Kind.TEST, test=name, test_file=file, phase=phase)


def with_sibling(failure: Failure, other: Failure) -> Failure:
    """A further error of the same test."""
    if len(failure.related) >= _MAX_RELATED or (other.message, other.frames) == (failure.message, failure.frames):
        return failure
    more = Related(relation=Relation.SIBLING, error_type=other.error_type, message=other.message, frames=other.frames)
    return replace(failure, related=(*failure.related, more))


def language_of(files: Iterable[str | None]) -> str:
    own = (file for file in files if file and "node_modules" not in file and not file.startswith("node:"))
    return "typescript" if _TYPESCRIPT.search(next(own, "")) else "javascript"


def _chain(error: Thrown) -> tuple[list[Thrown], list[Thrown]]:
    chain, siblings = [error], []
    while inner := chain[-1].members or ([chain[-1].cause] if chain[-1].cause else []):
        if not inner[0].type and not inner[0].message:
            break
        siblings += inner[1:]
        chain.append(inner[0])
    return chain, siblings


def _related(relation: Relation, error: Thrown) -> Related:
    return Related(relation=relation, error_type=error.type, message=_message(error), frames=_frames(error))


def _message(error: Thrown) -> str:
    """A code such as ERR_REQUIRE_ESM says more about an error than its type does, so it is kept."""
    message, code = error.message, error.properties.get("code", "").strip("'")
    telling = code.isupper() and code not in message and code not in ("ERR_ASSERTION", "ERR_TEST_FAILURE")
    return f"{message}\ncode: {code}".strip() if telling else message


def _frames(error: Thrown) -> tuple[Frame, ...]:
    frames, message = list(error.frames), error.message[:_MAX_MESSAGE_CHARS]
    # Playwright labels its excerpt with a bare `at file:line`, relative to a folder that it does not name.
    if frames[1:] and error.excerpt and not frames[0].column and not frames[0].function:
        del frames[0]
    if place := next(filter(None, (pattern.search(message) for pattern in _PLACES_IN_MESSAGE)), None):
        frames.insert(0, Frame(file=place["file"], line=int(place["line"]), column=int(place["column"])))
    if error.banner:
        _add_banner(frames, error.banner, error.type)
    if error.marked and not error.excerpt[-1][1].endswith("…"):
        _add_source(frames, *error.excerpt[-1])
    if (importer := _IMPORTER.search(message)) and not any((f.file or "").endswith(importer["file"]) for f in frames):
        frames.append(Frame(file=importer["file"]))
    return _marking_runtime(frames)


def _marking_runtime(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """Before version 15, Node printed its own files as `events.js`, which a repository may well have too."""
    if not any((frame.file or "").startswith("internal/") for frame in frames):
        return tuple(frames)
    return tuple(
        replace(each, file=f"node:{each.file}") if _OLD_RUNTIME.match(each.file or "") else each for each in frames
    )


def _add_banner(frames: list[Frame], banner: Frame, error_type: str | None) -> None:
    """The banner shows the last `throw`, or the code that could not be parsed, which no frame does."""
    for index, frame in enumerate(frames):
        if (frame.file, frame.line) == (banner.file, banner.line):
            frames[index] = replace(frame, source=banner.source)
            return
    unparsed = error_type == "SyntaxError" and not (frames and frames[0].function == "JSON.parse")
    frames.insert(0 if unparsed else len(frames), banner)


def _add_source(frames: list[Frame], line: int, source: str) -> None:
    for index, frame in enumerate(frames):
        if (
            frame.line == line
            and "node_modules" not in (frame.file or "")
            and not (frame.file or "").startswith("node:")
        ):
            frames[index] = replace(frame, source=source or None)
            return


def _phase(error: Thrown, name: str) -> Phase:
    """Jest and Vitest do not say that a hook failed, but the source that they quote may show it."""
    if hook := _HOOK.search(name) or _HOOK.search(error.message[:200]):
        return Phase.TEARDOWN if hook[1] == "after" or hook[2] else Phase.SETUP
    openers = (_OPENER.search(source) for _, source in reversed(error.excerpt if error.marked else []))
    opener = next(filter(None, openers), None)
    if opener and opener[1]:
        return Phase.SETUP if opener[1] == "before" else Phase.TEARDOWN
    in_hook = any(frame.function in ("_callCircusHook", "TestHook.run", "callSuiteHook") for frame in error.frames)
    return Phase.SETUP if in_hook else Phase.CALL
