"""What a test is called, and the sentences that say what a call used to do."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from sleuth.phrasing import shortened
from sleuth.repair.regression.calls import Seam, Value

_EDGES = {"None": "missing", "null": "null", "undefined": "missing", "0": "zero", "0.0": "zero"}
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]{0,15}")


def title_of(seam: Seam, verb: str) -> str:
    """As in "discount handles coupon vip". `verb` is the language's word for raising."""
    subject, case = seam.after.title, _case(seam)
    given = f" for {case}" if case else ""
    if seam.after.raised:
        return f"{subject} {verb}s {seam.after.raised.name}{given}"
    if seam.before.raised:
        return f"{subject} handles {case}" if case else f"{subject} does not {verb} {seam.before.raised.name}"
    if fact := next((each for each in seam.facts if each.subject), None):
        return f"{subject} {'updates' if fact.is_new else 'leaves'} {fact.attribute or fact.subject}" + (
            "" if fact.is_new else " unchanged"
        )
    return f"{subject} gives the right {seam.facts[0].attribute or 'result'}{given}"


def history_of(seam: Seam, verb: str, spelled: Callable[[Value], str]) -> str | None:
    """A sentence on what the call did before the fix."""
    if raised := seam.before.raised:
        said = shortened("".join(filter(str.isprintable, raised.message.partition("\n")[0])), 200)
        lead = f"Used to {verb} {raised.name}"
        return f"{lead}: {said}" if said and len(lead + said) <= 82 else f"{lead}."
    old = next((each.value for each in seam.before.facts if not each.subject and not each.attribute), None)
    is_compared = seam.after.raised or any(not each.subject for each in seam.facts)
    is_plain = old is not None and is_compared and not re.search(r"'(?:make|name)'", repr(old))
    text = spelled(old) if old and is_plain else ""
    return f"Used to return {text}." if 0 < len(text) < 50 else None


def change_of(seam: Seam) -> str:
    """A clause on how a call that used to work ends with the fix."""
    call = _call(seam)
    if seam.after.raised:
        return f"{call} worked, and now ends in {seam.after.raised.name}"
    new = seam.facts[0]
    old = next(
        (each for each in seam.before.facts if (each.subject, each.attribute) == (new.subject, new.attribute)), None
    )
    if old is None or new.subject or new.attribute:
        return f"{call} now gives another {new.attribute or new.subject or 'result'}"
    return f"{call} gave {shortened(_sketch(old.value), 40)}, and now gives {shortened(_sketch(new.value), 40)}"


def result_of(seam: Seam) -> str | None:
    """As in "mean([]) gives 0", where that is short and tells something."""
    result = next((_sketch(each.value) for each in seam.facts if not each.subject and not each.attribute), "…")
    return f"{_call(seam)} gives {result}" if "…" not in result and len(result) <= 40 else None


def _call(seam: Seam) -> str:
    return f"{seam.after.title}({shortened(', '.join(_sketch(each.value) for each in seam.after.arguments), 60)})"


def snake_case(title: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", title)
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def pascal_case(title: str) -> str:
    return snake_case(title).title().replace("_", "")


def _sketch(value: Value) -> str:
    """For a person to read. Texts and members are left out, since they may be secret."""
    kind, content, *more = value
    if kind in ("list", "tuple", "set"):
        return f"[{', '.join(map(_sketch, content))}]"
    return str(
        {"code": content, "dict": "{…}", "name": more and more[0], "make": more and f"{more[0]}(…)"}.get(kind, '"…"')
    )


def _case(seam: Seam) -> str | None:
    """What sets these arguments apart: the value that the error quotes, else an edge, else the only one there is."""
    named = [(each.parameter, each.value) for each in seam.after.arguments if each.parameter]
    said = set(re.findall(r"\w+", seam.before.raised.message)) if seam.before.raised else set()
    words = [(name, value[1]) for name, value in named if value[0] == "text" and _WORD.fullmatch(value[1])]
    quoted = (f"{name} {word}" for name, word in words if word in said)
    numbers = [(name, value[1]) for name, value in named if value[0] == "code" and re.fullmatch(r"\d{1,6}", value[1])]
    plain = [each for each in named if each[1][0] in ("text", "code")]
    only = (" ".join(each) for each in (*words, *numbers) if len(plain) == 1)
    return next(chain(quoted, _edges(named), only), None)


def _edges(named: list[tuple[str, Value]]) -> Iterator[str]:
    for name, (kind, content, *_) in named:
        if kind == "code" and content in _EDGES:
            yield f"{_EDGES[content]} {name}"
        elif kind == "code" and content.startswith("-"):
            yield f"negative {name}"
        elif kind in ("text", "bytes", "list", "tuple", "set", "dict") and not content:
            yield f"empty {name}"
