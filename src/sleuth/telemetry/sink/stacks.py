"""Sentry's structured exceptions, written back as their runtime would have printed them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sleuth.telemetry.sink.values import mapping, text_of

_MOST_CHAINS, _MOST_LINKS, _MOST_FRAMES = 10, 50, 500
_QUALIFIED = ("python", "java", "ruby")


@dataclass(frozen=True, slots=True)
class SentFrame:
    path: str
    line: int
    column: int
    function: str
    module: str
    source: str


@dataclass(frozen=True, slots=True)
class Raised:
    type: str
    text: str
    frames: tuple[SentFrame, ...]
    """Outermost first."""
    is_context: bool
    """It was being handled when the next was raised, and was not named as its cause."""

    def __str__(self) -> str:
        return f"{self.type}: {self.text}" if self.text else self.type


Chain = Sequence[Raised]
"""The exception that was caught, then its causes."""


def chains_in(event: Mapping[str, Any]) -> list[Chain]:
    """One chain, or for a group of exceptions one through each member."""
    found = event.get("exception")
    found = found.get("values", [found]) if isinstance(found, dict) and found else found
    records = [each for each in found if isinstance(each, dict)][-_MOST_LINKS:] if isinstance(found, list) else []
    raised = [_raised(each, text_of(event.get("platform"))) for each in records]
    links = [mapping(each.get("mechanism")) for each in records]
    if not raised or not all("exception_id" in each for each in links) or links[-1].get("parent_id") is not None:
        return [raised[::-1]] if raised else []

    def paths(at: int) -> Iterator[list[Raised]]:
        children = [each for each in reversed(range(at)) if links[each].get("parent_id") == links[at]["exception_id"]]
        if not children:
            yield [raised[at]]
        for child in children:
            yield from ([raised[at], *rest] for rest in paths(child))

    return list(islice(paths(len(raised) - 1), _MOST_CHAINS))


def _raised(record: Mapping[str, Any], platform: str) -> Raised:
    name, module = text_of(record.get("type")) or "Error", text_of(record.get("module"))
    if platform in _QUALIFIED and module not in ("", "builtins", "__main__") and not name.startswith(module):
        name = f"{module}{'::' if platform == 'ruby' else '.'}{name}"
    frames = mapping(record.get("stacktrace")).get("frames")
    return Raised(
        name,
        text_of(record.get("value")),
        tuple(_frame(each) for each in frames[-_MOST_FRAMES:] if isinstance(each, dict))
        if type(frames) is list
        else (),
        mapping(record.get("mechanism")).get("source") == "__context__",
    )


def _frame(record: Mapping[str, Any]) -> SentFrame:
    line, column = (each if type(each) is int else 0 for each in (record.get("lineno"), record.get("colno")))
    path = text_of(record.get("abs_path") or record.get("filename")) or "<unknown>"
    texts = (text_of(record.get(name)).strip() for name in ("function", "module", "context_line"))
    return SentFrame(path, line, column, *texts)


def headline(chains: Sequence[Chain]) -> str:
    causes = dict.fromkeys(str(each) for chain in chains for each in chain[1:])
    return str(chains[0][0]) + (f" (caused by {'; '.join(causes)})" if causes else "")


def printed(chains: Sequence[Chain], platform: str) -> str | None:
    """None where no exception has frames. A platform with no layout of its own here gets JavaScript's."""
    paths = [frame.path for chain in chains for each in chain for frame in each.frames]
    if not paths:
        return None
    layout = _LAYOUTS.get(platform) or (_python if paths[-1].endswith(".py") else _javascript)
    return "\n\n".join("\n".join(layout(chain)) for chain in chains) + "\n"


def _python(chain: Chain) -> Iterator[str]:
    for at, each in reversed(list(enumerate(chain))):
        if each.frames:
            yield "Traceback (most recent call last):"
        for frame in each.frames:
            yield f'  File "{frame.path}", line {frame.line}, in {frame.function or "<module>"}'
            if frame.source:
                yield f"    {frame.source}"
        yield str(each)
        if at and each.is_context:
            yield "\nDuring handling of the above exception, another exception occurred:\n"
        elif at:
            yield "\nThe above exception was the direct cause of the following exception:\n"


def _javascript(chain: Chain) -> Iterator[str]:
    for depth, each in enumerate(chain):
        lines = f"{'[cause]: ' if depth else ''}{each}".split("\n")
        for frame in reversed(each.frames):
            place = f"{frame.path}:{frame.line}:{frame.column or 1}" if frame.line else "<anonymous>"
            function = frame.function.replace("?", "<anonymous>")
            lines.append(f"    at {place}" if function in ("", "<anonymous>") else f"    at {function} ({place})")
        lines[-1] += " {" if depth + 1 < len(chain) else ""
        yield from ("  " * depth + line for line in lines)
    yield from ("  " * depth + "}" for depth in reversed(range(len(chain) - 1)))


def _java(chain: Chain) -> Iterator[str]:
    for depth, each in enumerate(chain):
        yield f"{'Caused by: ' if depth else ''}{each}"
        for frame in reversed(each.frames):
            place = f"{frame.path.rpartition('/')[2]}:{frame.line}" if frame.line > 0 else "Unknown Source"
            yield f"\tat {frame.module}.{frame.function}({place})"


def _ruby(chain: Chain) -> Iterator[str]:
    for each in chain:
        places = [f"{frame.path}:{frame.line}:in '{frame.function}'" for frame in reversed(each.frames)]
        text = each.text.removesuffix(f" ({each.type})")
        yield f"{places[0] if places else '-'}: {text} ({each.type})"
        yield from (f"\tfrom {place}" for place in places[1:])


def _dotnet(chain: Chain) -> Iterator[str]:
    yield "Unhandled exception. " + "\n ---> ".join(map(str, chain))
    for depth, each in reversed(list(enumerate(chain))):
        for frame in reversed(each.frames):
            call = ".".join(filter(None, (frame.module, frame.function))) + ("" if ")" in frame.function else "()")
            yield f"   at {call}" + (f" in {frame.path}:line {frame.line}" if frame.line else "")
        if depth:
            yield "   --- End of inner exception stack trace ---"


def _go(chain: Chain) -> Iterator[str]:
    """Only one error of a chain has frames, as a rule, and the outermost text includes the others."""
    yield f"panic: {chain[0].text or chain[0].type}\n\ngoroutine 1 [running]:"
    for frame in reversed(next((each.frames for each in reversed(chain) if each.frames), ())):
        yield f"{frame.module or 'main'}.{frame.function}()\n\t{frame.path}:{frame.line}"


_LAYOUTS: dict[str, Callable[[Chain], Iterator[str]]] = {
    "python": _python,
    "java": _java,
    "ruby": _ruby,
    "csharp": _dotnet,
    "go": _go,
}
