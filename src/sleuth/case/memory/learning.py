"""A project's pattern, drafted from a case."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from sleuth.case.memory.likeness import QUOTED
from sleuth.case.memory.past import Past
from sleuth.case.memory.quotations import first_line, is_own_wording, printed_in
from sleuth.codebase.repository import Repository
from sleuth.failure.fingerprint import is_failed_check, stable_text
from sleuth.failure.model import Failure, Frame
from sleuth.failure.redaction import PLACEHOLDER
from sleuth.phrasing import shortened
from sleuth.triage.patterns.pattern import MAX_SENTENCE_CHARS
from sleuth.triage.patterns.subjects import FRAMES_AROUND, frames_of, text_of

Table = dict[str, str]

_ERROR_CHARS, _CODE_CHARS = 160, 120
_WORD = r"""[^\s'"`()<>\[\]{},;=]"""
_TOKEN = re.compile(rf"{QUOTED.pattern}|{PLACEHOLDER.pattern}|{_WORD}++")
_CODE_BEFORE = re.compile(r"(?:\b(?:status|code|http|errno|signal|error)\W{1,3}|^[\w.]++: )$", re.IGNORECASE)
_LITERAL_WITH_BLANKS = re.compile(r"""["'`][^"'`]*?(?:\{[^{}]*+\}|%[sdvrq])""")


def error_text(past: Past) -> str | None:
    text = text_of(past.failure, past.failure.language) if past.failure else printed_in(past.ending)
    return first_line(text or "") or None


def surroundings(past: Past, repository: Repository) -> str:
    """What `requires` saw of the failure when the case was opened."""
    if past.failure is None:
        return ""
    origin = past.failure.origin_frame()
    frames = tuple(replace(each, source=past.code) if each is origin else each for each in past.failure.frames)
    return frames_of(replace(past.failure, frames=frames), repository)


def matching(past: Past, text: str) -> Table | None:
    """The keys that say what it matches. None if any wording would take other bugs for this one."""
    is_check = past.failure is not None and is_failed_check(past.failure)
    shown = text if len(text) <= _ERROR_CHARS else text[:_ERROR_CHARS].rpartition(" ")[0] or text[:_ERROR_CHARS]
    wording = _generalised(shown, past.code or "")
    fixed = re.sub(r"\{[\w:]++\}", "", wording)
    if is_own_wording(text) and is_own_wording(fixed) and not is_check:
        kind = past.failure.error_type if past.failure else None
        return {"match": wording, "sample": text, "near_miss": f"{kind or 'error'}: something else"}
    place = _place(past.failure, past.code) if past.failure else None
    if place:
        sample = f"{text}\n{place}"
        return {"match": wording, "requires": _escaped(place), "sample": sample, "near_miss": f"{text}\nelsewhere"}
    if is_own_wording(text):
        return {"match": _generalised(shown, shown), "sample": text, "near_miss": "error: something else"}
    return None


def sentence(text: str) -> str:
    """Its braces stand for themselves."""
    limits = range(MAX_SENTENCE_CHARS, 0, -10)
    forms = (shortened(text, limit).replace("{", "{{").replace("}", "}}") for limit in limits)
    return next(each for each in forms if len(each) <= MAX_SENTENCE_CHARS)


def free_name(case: str, taken: set[str]) -> str:
    base = re.sub(r"[^a-z0-9]+", "-", case.lower()).strip("-")[:50] or "learnt"
    return next(
        each for each in (f"{base}-{number}" if number > 1 else base for number in count(1)) if each not in taken
    )


def as_toml(name: str, table: Table) -> str:
    """A JSON string is a TOML string, as long as no character outside ASCII is escaped."""
    return "\n".join(
        [f"[patterns.{name}]", *(f"{key} = {json.dumps(each, ensure_ascii=False)}" for key, each in table.items())]
    )


def _place(failure: Failure, code: str | None) -> str | None:
    """A function may hold several lines with one common error, but its name outlives an edit of the line."""
    frame = next((each for each in failure.frames[:FRAMES_AROUND] if each.path), Frame())
    if frame.path is None:
        return None
    if frame.function and re.fullmatch(r"[\w.$]++", frame.function) and not is_failed_check(failure):
        return re.split(r"[/\\]", frame.file or frame.path)[-1] + f" in {frame.function}"
    code = PLACEHOLDER.split((code or "").strip())[0]
    return (code if len(code) <= _CODE_CHARS else code[:_CODE_CHARS].rpartition(" ")[0]).strip() or None


def _generalised(text: str, code: str) -> str:
    """What the raising line spells out is fixed. Other quoted text, numbers, ids and paths become blanks."""
    parts = list(_parts(text, code))
    merged: list[str] = []
    for part, is_blank in parts:
        # Two blanks need fixed text between them.
        if is_blank and merged and re.fullmatch(r"\{_(?::\w++)?\}", merged[-1]):
            merged[-1] = "{_:text}"
        elif part:
            merged.append(part if is_blank else _escaped(part))
    return re.sub(r"^\^|\$$", "", "".join(merged))


def _parts(text: str, code: str) -> Iterator[tuple[str, bool]]:
    spelt, done = set(re.findall(r"\w++", code)), 0
    said = text.find(": ") + 2 if re.match(r"[\w.$]++: ", text) else 0
    words = set(re.findall(r"[^\W\d]\w*+", text[said:]))
    is_template = bool(_LITERAL_WITH_BLANKS.search(code)) and len(words & spelt) >= max(2, len(words) / 2)
    for found in _TOKEN.finditer(text, said):
        token, start, end, blank = found[0].rstrip(".:!?"), found.start(), 0, None
        if found[1]:
            is_name = found[2] in spelt or text[found.end() :].startswith(" object") or (found[2] and found[2] in code)
            start, end = found.span(2)
            blank = None if is_name or not found[2] else "{_:text}"
        elif token.isdecimal():
            is_code = len(token) <= 3 and _CODE_BEFORE.search(text[:start]) and (start > said or len(token) == 3)
            blank = None if is_code or token in spelt else "{_:number}"
        elif (token and token not in spelt and (stable_text(token) != token or "/" in token or "@" in token)) or (
            is_template and re.search(r"\w", token) and not set(re.findall(r"\w++", token)) <= spelt
        ):
            blank = "{_}"
        if blank:
            yield from ((text[done:start], False), (blank, True))
            done = end or start + len(token)
    yield text[done:], False


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
